import t from 'tap';
import { on } from '../../support/databases.js';
import { table } from '../../support/judging.js';
import { apart, claim, clusterOf, nodes, storageClass, ZONE } from '../../support/objects.js';
import { inZones, localVolume, pinned, withNodes } from '../../support/scheduling.js';

const DRIVER = 'example.com/disk';
const storage = (kind, name, fields) => ({ apiVersion: 'storage.k8s.io/v1', kind, metadata: { name }, ...fields });
const onlyIn = (zone, fields) =>
  storageClass('standard', {
    allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: [zone] }] }],
    ...fields,
  });
const zonal = (...objects) => withNodes(inZones('a', 'a', 'b'), ...objects);
const local = (...volumes) => on(storageClass('standard', { provisioner: 'kubernetes.io/no-provisioner' }), ...volumes);
const limited = (count) =>
  nodes(3).map((_, i) =>
    storage('CSINode', `node-${i}`, { spec: { drivers: [{ name: DRIVER, allocatable: { count } }] } }),
  );
const attached = (i) =>
  storage('VolumeAttachment', `attachment-${i}`, {
    spec: { attacher: DRIVER, nodeName: `node-${i}`, source: { persistentVolumeName: `other-${i}` } },
  });
const tracked = storage('CSIDriver', DRIVER, { spec: { storageCapacity: true } });
const capacity = (size) =>
  storage('CSIStorageCapacity', 'all', { storageClassName: 'standard', nodeTopology: {}, capacity: size });
const two = clusterOf({ replicas: 2 });
const twoApart = clusterOf({ replicas: 2, schedulingPolicy: apart() });

table(t, 'scheduling', [
  { title: 'a class for a zone with nodes enough', manifest: twoApart, objects: zonal(onlyIn('a')) },
  {
    title: 'a class for a zone with too few',
    manifest: twoApart,
    objects: zonal(onlyIn('b')),
    deny: /2 are outside the allowedTopologies/,
  },
  {
    title: 'a class for a zone with none',
    manifest: two,
    objects: zonal(onlyIn('c')),
    deny: /volumeClaimTemplates: No node/,
  },
  {
    title: 'a free volume outside those zones',
    manifest: clusterOf(),
    objects: zonal(onlyIn('c'), localVolume('v', 'node-0')),
  },
  {
    title: 'volumes that cannot be seen might be there',
    manifest: two,
    objects: zonal(onlyIn('c')),
    knowledge: { PersistentVolume: 'forbidden' },
    warn: /not certain/,
  },
  {
    title: 'an Immediate class may not confine the pod',
    manifest: two,
    objects: zonal(onlyIn('c', { volumeBindingMode: 'Immediate' })),
    warn: /allowedTopologies/,
  },
  {
    title: "a missing class is the storage policy's",
    manifest: clusterOf({ volumeClaimTemplates: [claim('data', '20Gi', { storageClassName: 'none' })] }),
  },
  {
    title: 'a local volume for each pod',
    manifest: two,
    objects: local(localVolume('a', 'node-1'), localVolume('b', 'node-1')),
  },
  {
    title: 'local volumes on one node for pods that must be apart',
    manifest: twoApart,
    objects: local(localVolume('a', 'node-1'), localVolume('b', 'node-1')),
    warn: /provide the missing storage/,
  },
  {
    title: 'a local volume that is too small',
    manifest: two,
    objects: local(localVolume('a', 'node-0'), localVolume('b', 'node-1', { storage: '1Gi' })),
    warn: /no available PersistentVolume/,
  },
  {
    title: 'a volume that waits for this claim',
    manifest: clusterOf(),
    objects: local(localVolume('a', 'node-0', { claimRef: { namespace: 'default', name: 'data-db-main-0' } })),
  },
  {
    title: 'a volume that waits for another',
    manifest: clusterOf(),
    objects: local(localVolume('a', 'node-0', { claimRef: { namespace: 'default', name: 'other' } })),
    warn: /no available/,
  },
  {
    title: 'local volumes that are unknown',
    manifest: two,
    objects: local(),
    knowledge: { PersistentVolume: 'unknown' },
  },
  {
    title: 'leftover claims on different nodes',
    manifest: twoApart,
    objects: on(...pinned(0, 'node-0'), ...pinned(1, 'node-1')),
  },
  {
    title: 'leftover claims on one node',
    manifest: twoApart,
    objects: on(...pinned(0, 'node-0'), ...pinned(1, 'node-0')),
    deny: /cannot reach the pod's existing volume/,
  },
  {
    title: 'a leftover claim on a node that is gone',
    manifest: two,
    objects: on(...pinned(0, 'gone')),
    deny: /Fix: let the pod run where its volume is, or add a node that can reach that volume\.$/,
  },
  {
    title: 'a mounted claim that is not there yet',
    manifest: clusterOf({ volumes: [{ name: 'extra', persistentVolumeClaim: { claimName: 'shared' } }] }),
    warn: /\.volumes: .*missing claim "shared"/,
  },
  { title: 'capacity enough', manifest: two, objects: on(tracked, capacity('20Gi')) },
  {
    title: 'too little capacity',
    manifest: two,
    objects: on(tracked, capacity('19Gi')),
    warn: /not have enough free storage/,
  },
  { title: 'capacity that the driver does not track', manifest: two, objects: on(capacity('19Gi')) },
  {
    title: 'capacity that is unknown',
    manifest: two,
    objects: on(tracked),
    knowledge: { CSIStorageCapacity: 'unknown' },
  },
  { title: 'attach limits that just suffice', manifest: clusterOf({ replicas: 6 }), objects: on(...limited(2)) },
  {
    title: 'attach limits that never will',
    manifest: clusterOf({ replicas: 7 }),
    objects: on(...limited(2)),
    deny: /max volume count.*set replicas to 6/,
  },
  {
    title: 'attach limits that are used up',
    manifest: two,
    objects: on(...limited(1), attached(0), attached(1)),
    warn: /max volume count/,
  },
]);
