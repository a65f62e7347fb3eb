import t from 'tap';
import { namespaced, on } from '../../support/databases.js';
import { table } from '../../support/judging.js';
import { ARCH, daemonSet } from '../../support/node-pools.js';
import { apart, clusterOf, node, nodes, sized, storageClass, ZONE } from '../../support/objects.js';
import { pod, tainted, withNodes } from '../../support/scheduling.js';

const four = clusterOf({ replicas: 4, schedulingPolicy: apart() });
const labelled = (labels) => on(node('node-0', { labels }));

table(t, 'scheduling', [
  ...Object.entries({
    "ACK's": { 'goatscaler.io/managed': 'true' },
    Spot: { 'spotinst.io/node-lifecycle': 'od' },
    CAST: { 'provisioner.cast.ai/managed-by': 'cast.ai' },
    Fargate: { 'eks.amazonaws.com/compute-type': 'fargate' },
    'virtual kubelet': { type: 'virtual-kubelet' },
  }).map(([title, labels]) => ({
    title,
    manifest: four,
    objects: labelled(labels),
    warn: new RegExp(`${title}.* may add`),
  })),
  {
    title: 'another value of such a label',
    manifest: four,
    objects: labelled({ type: 'big' }),
    deny: /only 3 nodes. Fix/,
  },
  {
    title: "the autoscaler's status in any namespace",
    manifest: four,
    objects: on(namespaced('ConfigMap', 'cluster-autoscaler-status', {}, { namespace: 'openshift-machine-api' })),
    warn: /cluster autoscaler/,
  },
  {
    title: 'its soft taint',
    manifest: four,
    objects: on(tainted('node-0', 'DeletionCandidateOfClusterAutoscaler', { effect: 'PreferNoSchedule' })),
    warn: /cluster autoscaler/,
  },
  {
    title: "a team's own autoscaler",
    manifest: four,
    objects: labelled({ 'example.com/scaled': 'yes' }),
    config: {
      platforms: {
        ours: {
          title: 'Our scaler',
          source: 'us',
          role: 'autoscaler',
          signs: { labels: { 'example.com/scaled': '*' } },
        },
      },
    },
    warn: /Our scaler may add/,
  },
  {
    title: 'a shipped entry turned off',
    manifest: four,
    objects: labelled({ type: 'virtual-kubelet' }),
    config: { platforms: { 'virtual-kubelet': { role: 'none' } } },
    deny: /own node/,
  },
  {
    title: 'vcluster',
    manifest: four,
    objects: labelled({ 'vcluster.loft.sh/fake-node': 'true' }),
    skipped: /host's nodes/,
  },
  {
    title: 'a denial on a cloud names the setting',
    manifest: four,
    objects: on(node('node-0', { providerID: 'aws:///eu-1a/i-1' })),
    deny: /found no autoscaler.*scheduling.autoscaler/,
  },
  {
    title: 'unless it is set',
    manifest: four,
    objects: labelled({ 'cloud.google.com/gke-nodepool': 'a' }),
    config: { scheduling: { autoscaler: 'absent' } },
    deny: /only 3 nodes. Fix/,
  },
]);

const GPU = 'nvidia.com/gpu';
const withGpu = clusterOf({ resources: { limits: { memory: '2Gi', [GPU]: '1' } } });
const gpuNode = withNodes(tainted('gpu', GPU, { allocatable: { [GPU]: '1' } }));
const onArm = clusterOf({ schedulingPolicy: { nodeSelector: { [ARCH]: 'arm64' } } });
const armNode = (labels) => withNodes(tainted('arm', ARCH, { value: 'arm64', labels: { [ARCH]: 'arm64', ...labels } }));
const GKE = { 'cloud.google.com/gke-nodepool': 'arm' };
const defaulting = (value) =>
  withNodes(tainted('only', 'team'), {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'default', annotations: { 'scheduler.alpha.kubernetes.io/defaultTolerations': value } },
  });
const deviceClass = (extendedResourceName) => ({
  apiVersion: 'resource.k8s.io/v1',
  kind: 'DeviceClass',
  metadata: { name: 'gpu' },
  spec: { extendedResourceName },
});

table(t, 'scheduling', [
  { title: 'the taint of a resource that the pod requests', manifest: withGpu, objects: gpuNode },
  { title: 'of one that it does not', manifest: clusterOf(), objects: gpuNode, deny: /untolerated taint/ },
  { title: "GKE's Arm taint", manifest: onArm, objects: armNode(GKE) },
  { title: "ACK's", manifest: onArm, objects: armNode({ 'alibabacloud.com/nodepool-id': 'np1' }) },
  { title: 'for a pod that does not select Arm', manifest: clusterOf(), objects: armNode(GKE), deny: /untolerated/ },
  { title: 'the same taint elsewhere', manifest: onArm, objects: armNode(), deny: /untolerated/ },
  {
    title: "the namespace's tolerations",
    manifest: clusterOf(),
    objects: defaulting('[{"key":"team","operator":"Exists"}]'),
  },
  { title: 'ones that cannot be read', manifest: clusterOf(), objects: defaulting('team'), deny: /untolerated/ },
  { title: 'a DeviceClass serves the request', manifest: withGpu, objects: on(deviceClass(GPU)) },
  { title: 'it serves another', manifest: withGpu, objects: on(deviceClass('example.com/fpga')), deny: /insufficient/ },
  ...[
    ['v1.36.1', { warn: /cannot see the DeviceClasses/ }],
    ['v1.33.0', { deny: /insufficient/ }],
  ].map(([kubernetesVersion, finding]) => ({
    title: `DeviceClasses that cannot be seen on ${kubernetesVersion}`,
    manifest: withGpu,
    knowledge: { DeviceClass: 'forbidden' },
    kubernetesVersion,
    ...finding,
  })),
  ...['node-role.kubernetes.io/control-plane', 'CriticalAddonsOnly'].map((key) => ({
    title: `no fix tolerates ${key}`,
    manifest: clusterOf(),
    objects: withNodes(tainted('only', key)),
    deny: /Fix: add untainted nodes\.$/,
  })),
]);

const asking = (cpu) => clusterOf({ resources: sized('2Gi', cpu) });
const small = (...objects) => withNodes(nodes(1, { allocatable: { cpu: '3920m' } }), ...objects);
const agent = daemonSet({ cpu: '300m' });
const NO_PODS = { knowledge: { Pod: 'unknown' }, skipped: /no Pod/ };

table(t, 'scheduling', [
  {
    title: 'a suggested size leaves room for DaemonSets',
    manifest: asking('8'),
    objects: small(agent),
    deny: /request to 3620m/,
  },
  { title: 'that size passes', manifest: asking('3620m'), objects: small(agent), ...NO_PODS },
  {
    title: 'the whole node does not',
    manifest: asking('3920m'),
    objects: small(agent),
    ...NO_PODS,
    warn: /DaemonSets.*3620m/,
  },
  {
    title: 'a DaemonSet for other nodes',
    manifest: asking('8'),
    objects: small(daemonSet({ cpu: '300m' }, { nodeSelector: { gpu: 'true' } })),
    deny: /request to 3920m/,
  },
  {
    title: 'its pod is not counted twice',
    manifest: asking('3620m'),
    objects: small(agent, pod('agent', 'node-0', { namespace: 'kube-system', requests: { cpu: '300m' } })),
  },
]);

const declaring = (fields) => ({
  scheduling: { nodePools: [{ name: 'db', labels: { pool: 'db' }, allocatable: { cpu: 32 }, maxNodes: 2, ...fields }] },
});
const inPool = (labels, fields) =>
  clusterOf({ schedulingPolicy: { nodeSelector: { pool: 'db', ...labels } }, ...fields });
const amd64 = withNodes(nodes(1, { labels: { [ARCH]: 'amd64' } }));
const SIZES = {
  allocatable: [
    { cpu: 32, memory: '64Gi' },
    { cpu: 8, memory: '256Gi' },
  ],
};
const zonal = (key) =>
  withNodes(
    node('first', { labels: { [ZONE]: 'a', 'example.com/zone': 'a' } }),
    storageClass('standard', { allowedTopologies: [{ matchLabelExpressions: [{ key, values: ['b'] }] }] }),
  );

table(t, 'scheduling', [
  {
    title: 'a declared pool with several values for a label',
    manifest: inPool({ [ARCH]: 'arm64' }),
    objects: amd64,
    config: declaring({ labels: { pool: 'db', [ARCH]: ['amd64', 'arm64'] } }),
  },
  {
    title: 'a value that it lacks',
    manifest: inPool({ disk: 'hdd' }),
    config: declaring({ labels: { pool: 'db', disk: ['ssd', 'nvme'] } }),
    deny: /disk In \[ssd, nvme]/,
  },
  {
    title: 'an architecture that it does not declare',
    manifest: inPool({ [ARCH]: 'arm64' }),
    objects: amd64,
    config: declaring(),
    warn: /arch=amd64/,
  },
  { title: 'the second of its sizes', manifest: inPool({}, { resources: sized('200Gi') }), config: declaring(SIZES) },
  {
    title: 'neither of them',
    manifest: inPool({}, { resources: sized('200Gi', '16') }),
    config: declaring(SIZES),
    deny: /cpu or memory/,
  },
  ...['topology.disk.csi.azure.com/zone', 'example.com/zone'].map((key) => ({
    title: `its nodes get ${key}`,
    manifest: inPool(),
    objects: zonal(key),
    config: declaring({ zones: ['a', 'b'] }),
  })),
  {
    title: 'only in its zones',
    manifest: inPool(),
    objects: zonal('example.com/zone'),
    config: declaring({ zones: ['a'] }),
    deny: /allowedTopologies/,
  },
]);
