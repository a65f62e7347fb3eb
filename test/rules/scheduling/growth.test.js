// Autoscalers and declared node pools.
import t from 'tap';
import { namespaced, on } from '../../support/databases.js';
import { table } from '../../support/judging.js';
import { nodePool } from '../../support/node-pools.js';
import { apart, clusterOf, HOSTNAME, node, nodes, sized, ZONE } from '../../support/objects.js';
import { inZones, pod, spreading, withNodes } from '../../support/scheduling.js';

const four = clusterOf({ replicas: 4, schedulingPolicy: apart() });
const karpenter = (spec) => ({ apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: 'default' }, spec });
const status = namespaced('ConfigMap', 'cluster-autoscaler-status', {}, { namespace: 'kube-system' });
const fromKarpenter = node('node-0', { labels: { 'karpenter.sh/nodepool': 'default' } });

table(t, 'scheduling', [
  { title: 'the cluster autoscaler', manifest: four, objects: on(status), warn: /cluster autoscaler may add nodes/ },
  { title: 'a NodePool that allows anything', manifest: four, objects: on(nodePool()) },
  { title: 'an excerpt of a NodePool', manifest: four, objects: on(karpenter({})), warn: /Karpenter may/ },
  {
    title: 'an excerpt beside a whole one that does not help',
    manifest: four,
    objects: on(karpenter({}), nodePool([], { taints: [{ key: 'dedicated', effect: 'NoSchedule' }] })),
    warn: /Karpenter may/,
  },
  { title: "a node of Karpenter's", manifest: four, objects: on(fromKarpenter), warn: /Karpenter may/ },
  {
    title: 'a NodePool of fixed size',
    manifest: four,
    objects: on(karpenter({ replicas: 1 }), fromKarpenter),
    deny: /own node/,
  },
  { title: 'NodePools that cannot be seen', manifest: four, knowledge: { NodePool: 'forbidden' }, warn: /cannot see/ },
  {
    title: 'set to absent',
    manifest: four,
    objects: on(status),
    config: { scheduling: { autoscaler: 'absent' } },
    deny: /own node/,
  },
  {
    title: 'set to present',
    manifest: four,
    config: { scheduling: { autoscaler: 'present' } },
    warn: /autoscaler may/,
  },
  { title: 'stale nodes', manifest: four, knowledge: { Node: 'stale' }, skipped: /out of date/ },
]);

const POOL = { pool: 'databases' };
const pooled = (fields) => ({
  scheduling: {
    nodePools: [{ name: 'big', labels: POOL, allocatable: { cpu: 32, memory: '128Gi' }, maxNodes: 3, ...fields }],
  },
});
const inPool = (replicas, policy, fields) =>
  clusterOf({ replicas, schedulingPolicy: { nodeSelector: POOL, ...policy }, ...fields });

table(t, 'scheduling', [
  { title: 'a pool at zero takes the pods', manifest: inPool(3, apart()), config: pooled() },
  {
    title: 'so it does in a cluster without nodes',
    manifest: inPool(3, apart()),
    objects: withNodes(),
    config: pooled(),
  },
  {
    title: 'a pool that is too small, despite an autoscaler',
    manifest: inPool(4, apart()),
    objects: on(status),
    config: pooled(),
    deny: /set replicas to 3/,
  },
  {
    title: 'its nodes count toward its maximum',
    manifest: inPool(4, apart()),
    objects: on(node('first', { labels: POOL })),
    config: pooled(),
    deny: /set replicas to 3/,
  },
  {
    title: 'its maximum holds across zones',
    manifest: inPool(4, apart()),
    config: pooled({ zones: ['a', 'b'] }),
    deny: /pool "big".*maxNodes/,
  },
  {
    title: 'its nodes are too small',
    manifest: inPool(1, {}, { resources: sized('2Gi', '33') }),
    config: pooled(),
    deny: /pool "big" has insufficient cpu.*request to 32/,
  },
  {
    title: 'its taint',
    manifest: inPool(1),
    config: pooled({ taints: [{ key: 'dedicated', effect: 'NoSchedule' }] }),
    deny: /untolerated taint dedicated/,
  },
  {
    title: 'it brings a new zone',
    manifest: clusterOf({ replicas: 3, schedulingPolicy: apart(ZONE) }),
    objects: withNodes(inZones('a', 'b')),
    config: pooled({ zones: ['b', 'c'] }),
  },
  {
    title: 'its nodes run Linux',
    manifest: inPool(1, { nodeSelector: { ...POOL, 'kubernetes.io/os': 'linux' } }),
    config: pooled(),
  },
  {
    title: 'nodes that it need not add hold no spread down',
    manifest: clusterOf({ replicas: 9, resources: sized('2Gi', '4'), schedulingPolicy: spreading(HOSTNAME) }),
    config: pooled({ allocatable: { cpu: 1 } }),
  },
  {
    title: 'a full pool at its maximum',
    manifest: inPool(1),
    objects: withNodes(nodes(1, { labels: POOL }), pod('hog', 'node-0', { requests: { cpu: '16' } })),
    config: pooled({ maxNodes: 1 }),
    warn: /insufficient cpu/,
  },
]);
