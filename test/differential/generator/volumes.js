// Filters on where a pod's volumes can be had.
import { claim, HOSTNAME, storageClass, ZONE } from '../../support/objects.js';
import { times } from '../../support/random.js';
import { COMPONENT, INSTANCE, object, ZONES } from './draft.js';
import { sometimesApart } from './nodes.js';

const DRIVER = 'disk.example.com';
const STORAGE = 'storage.k8s.io/v1';

export const pinnedTo = (key, value) => ({
  required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values: [value] }] }] },
});

const volume = (name, storage, spec, phase) =>
  object(
    'v1',
    'PersistentVolume',
    { name },
    {
      spec: { capacity: { storage }, accessModes: ['ReadWriteOnce'], ...spec },
      status: { phase },
    },
  );

/** A claim and the CSI volume that it is bound to. */
export function boundPair({ metadata, spec }, nodeAffinity) {
  const { name, namespace } = metadata;
  const volumeName = `${namespace}-${name}`;
  const { storageClassName = 'standard', resources } = spec;
  const csi = { driver: DRIVER, volumeHandle: volumeName };
  const annotations = { 'pv.kubernetes.io/bind-completed': 'yes' };
  const { storage } = resources.requests;
  return [
    volume(volumeName, storage, { storageClassName, csi, nodeAffinity, claimRef: { name, namespace } }, 'Bound'),
    object(
      'v1',
      'PersistentVolumeClaim',
      { ...metadata, annotations },
      {
        spec: { ...spec, storageClassName, volumeName },
        status: { phase: 'Bound', capacity: { storage } },
      },
    ),
  ];
}

function addClaim({ spec, runtime }, name, size, storageClassName) {
  (spec.volumeClaimTemplates ??= []).push(claim(name, size, { storageClassName }));
  (runtime.containers[0].volumeMounts ??= []).push({ name, mountPath: `/${name}` });
}

const find = (draft, kind, name) => draft.objects.find((entry) => entry.kind === kind && entry.metadata.name === name);

/** The default class, on which the main component keeps its data. Its driver runs on every node. */
function standardClass(draft) {
  if (!find(draft, 'StorageClass', 'standard')) {
    const csiNode = ({ metadata: { name } }) =>
      object(
        STORAGE,
        'CSINode',
        { name },
        { spec: { drivers: [{ name: DRIVER, nodeID: name, topologyKeys: [ZONE] }] } },
      );
    draft.objects.push(storageClass('standard', { provisioner: DRIVER }), ...draft.nodes.map(csiNode));
    addClaim(draft.main, 'data', '20Gi', draft.random.pick(['standard', undefined]));
  }
  return find(draft, 'StorageClass', 'standard');
}

function volumeTopology(draft, { pick, chance, between }) {
  const standard = standardClass(draft);
  const term = () => ({ matchLabelExpressions: [{ key: ZONE, values: pick([['a'], ['b'], ['b', 'c'], ['c', 'd']]) }] });
  const terms = new Map(times(between(1, 2), term).map((entry) => [JSON.stringify(entry), entry]));
  standard.allowedTopologies = [...terms.values()];
  if (chance(0.2)) standard.volumeBindingMode = 'Immediate';
  sometimesApart(draft, 0.35);
}

/** Binds the claims of the main component's pods that `isBound` picks by ordinal. */
function bindClaims(draft, isBound) {
  const { pick, chance } = draft.random;
  standardClass(draft);
  const labels = { [INSTANCE]: 'db', [COMPONENT]: 'main', 'app.kubernetes.io/managed-by': 'kubeblocks' };
  for (let ordinal = 0; ordinal < draft.main.spec.replicas; ordinal++) {
    if (!isBound(ordinal)) continue;
    const metadata = { name: `data-db-main-${ordinal}`, namespace: draft.namespace, labels };
    const home = pick(draft.nodes).metadata.labels;
    const key = pick([ZONE, HOSTNAME]);
    const nodeAffinity = pinnedTo(key, chance(0.9) ? home[key] : 'gone');
    draft.objects.push(...boundPair({ metadata, spec: claim().spec }, nodeAffinity));
  }
}

/** Claims left from an earlier Cluster of this name, which its pods adopt. */
function boundVolumes(draft, { chance }) {
  delete draft.main.shards;
  bindClaims(draft, () => chance(0.7));
  sometimesApart(draft);
}

/** The pods that run have their volumes. A new one may find a claim that an earlier scale-in left. */
function scaleOutWithVolumes(draft, { between, chance }) {
  delete draft.main.shards;
  draft.main.spec.replicas = Math.max(2, draft.main.spec.replicas);
  draft.storedReplicas = between(1, draft.main.spec.replicas - 1);
  bindClaims(draft, (ordinal) => ordinal < draft.storedReplicas || chance(0.3));
  sometimesApart(draft, 0.6);
}

function localVolumes(draft, { pick, chance }) {
  draft.objects.push(storageClass('local', { provisioner: 'kubernetes.io/no-provisioner' }));
  addClaim(draft.main, 'journal', '10Gi', 'local');
  if (chance(0.2)) addClaim(pick(draft.components), 'scratch', '50Gi', 'local');
  for (const { metadata } of draft.nodes) {
    for (let disk = pick([0, 1, 2, 2, 3]); disk > 0; disk--) {
      const { phase = 'Available', ...flaw } = chance(0.85)
        ? {}
        : pick([
            { volumeMode: 'Block' },
            { accessModes: ['ReadOnlyMany'] },
            { storageClassName: 'slow' },
            { phase: 'Released', claimRef: { name: 'old', namespace: draft.otherNamespace } },
          ]);
      const nodeAffinity = pinnedTo(HOSTNAME, metadata.name);
      const spec = { storageClassName: 'local', local: { path: `/mnt/${disk}` }, nodeAffinity, ...flaw };
      const size = pick(['5Gi', '10Gi', '10Gi', '50Gi', '100Gi']);
      draft.objects.push(volume(`${metadata.name}-disk-${disk}`, size, spec, phase));
    }
  }
  sometimesApart(draft, 0.2);
}

function csiCapacity(draft, { pick, chance, some }) {
  standardClass(draft);
  draft.objects.push(object(STORAGE, 'CSIDriver', { name: DRIVER }, { spec: { storageCapacity: chance(0.9) } }));
  const segments = chance(0.5)
    ? ZONES.map((zone) => ({ [ZONE]: zone }))
    : draft.nodes.map(({ metadata }) => ({ [HOSTNAME]: metadata.name }));
  for (const [i, matchLabels] of some(segments, 0.85).entries()) {
    const metadata = { name: `segment-${i}`, namespace: draft.otherNamespace };
    draft.objects.push(
      object(STORAGE, 'CSIStorageCapacity', metadata, {
        storageClassName: 'standard',
        nodeTopology: chance(0.95) ? { matchLabels } : undefined,
        capacity: pick(['5Gi', '20479Mi', '20Gi', '500Gi', '500Gi']),
        maximumVolumeSize: pick([undefined, undefined, undefined, '10Gi', '20Gi']),
      }),
    );
  }
  sometimesApart(draft, 0.35);
}

function attachLimits(draft, { pick, chance, some }) {
  standardClass(draft);
  if (chance(0.3)) addClaim(pick(draft.components), 'log', '20Gi', 'standard');
  for (const { metadata } of some(draft.nodes, 0.93)) {
    find(draft, 'CSINode', metadata.name).spec.drivers[0].allocatable = { count: pick([1, 1, 2, 3]) };
  }
  for (const node of some(draft.nodes, 0.45)) {
    const nodeName = node.metadata.name;
    const metadata = { name: `held-on-${nodeName}`, namespace: draft.otherNamespace };
    const [held, heldClaim] = boundPair({ metadata, spec: claim().spec });
    draft.objects.push(held, heldClaim);
    // A volume counts once, whether a pod, an attachment or both hold it.
    const holder = pick(['pod', 'attachment', 'both']);
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: metadata.name } }];
    if (holder !== 'attachment') draft.addPod(node, { namespace: metadata.namespace, volumes });
    const spec = { attacher: DRIVER, nodeName, source: { persistentVolumeName: held.metadata.name } };
    if (holder !== 'pod') draft.objects.push(object(STORAGE, 'VolumeAttachment', { name: metadata.name }, { spec }));
  }
}

export const VOLUME_FILTERS = [
  { name: 'volume topology', narrow: volumeTopology, group: 'provisioning' },
  { name: 'bound volumes', narrow: boundVolumes, group: 'shape' },
  { name: 'local PVs', narrow: localVolumes },
  { name: 'CSI capacity', narrow: csiCapacity, group: 'provisioning' },
  { name: 'attach limits', narrow: attachLimits },
];

export const SCALE_OUT_WITH_VOLUMES = {
  name: 'scale-out with volumes',
  narrow: scaleOutWithVolumes,
  group: 'shape',
  // These add claims of their own, which nothing here would bind for the pods that run.
  notWith: VOLUME_FILTERS.filter(({ narrow }) => narrow === localVolumes || narrow === attachLimits),
};
