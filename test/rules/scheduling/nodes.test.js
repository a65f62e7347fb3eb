// Node choice, resources and ports.
import t from 'tap';
import { mounting, namespaced, on } from '../../support/databases.js';
import { table } from '../../support/judging.js';
import { cluster, clusterOf, component, componentDefinition, node, nodes, sized } from '../../support/objects.js';
import { ofComponents, pod, REQUIRED, sharded, tainted, withNodes } from '../../support/scheduling.js';

const policy = (schedulingPolicy, fields) => clusterOf({ schedulingPolicy, ...fields });
const requiring = (...nodeSelectorTerms) =>
  policy({ affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms } } } });
const expression = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });
const labelled = withNodes(nodes(2, { labels: { pool: 'databases', generation: '5' } }));
const reserved = withNodes(tainted('a', 'dedicated', { value: 'db' }));

table(t, 'scheduling', [
  {
    title: 'a misspelt label value gets the nearest, and a word on pools at zero',
    manifest: policy({ nodeSelector: { pool: 'databses' } }),
    objects: labelled,
    deny: /nodeSelector: .*2 do not match the node selector.*scales from zero.*change pool from "databses" to "databases"/,
  },
  {
    title: 'a misspelt label key',
    manifest: requiring(expression('pol', 'In', 'databases')),
    objects: labelled,
    deny: /nodeAffinity: .*select by the label pool/,
  },
  {
    title: 'a key that plain objects inherit is no label',
    manifest: requiring(expression('constructor', 'Exists')),
    deny: /node affinity/,
  },
  {
    title: 'terms are alternatives',
    manifest: requiring(expression('pool', 'In', 'web'), expression('generation', 'Gt', '4')),
    objects: labelled,
  },
  { title: 'NotIn matches a node without the key', manifest: requiring(expression('pool', 'NotIn', 'web')) },
  { title: 'an empty term matches no node', manifest: requiring({}), deny: /3 do not match the node affinity/ },
  {
    title: "a fault in the Cluster's own policy is told once",
    manifest: cluster({
      schedulingPolicy: { nodeSelector: { pool: 'web' } },
      componentSpecs: [component(), component({ name: 'proxy' })],
    }),
    deny: /^spec.schedulingPolicy.nodeSelector: No node can take a pod of "main" and "proxy"/,
  },
  {
    title: 'a node name that does not exist',
    manifest: policy({ nodeName: 'node-00' }),
    deny: /change nodeName to "node-0"/,
  },
  {
    title: 'nodeName ignores NoSchedule',
    manifest: policy({ nodeName: 'a' }, { volumeClaimTemplates: [] }),
    objects: reserved,
  },
  {
    title: 'nodeName leaves a waiting claim unbound',
    manifest: policy({ nodeName: 'node-0' }),
    warn: /nodeName bypasses the scheduler/,
  },
  {
    title: 'the missing toleration is spelt out',
    manifest: clusterOf(),
    objects: reserved,
    deny: /tolerations: .*add the toleration \{key: dedicated, value: "db", effect: NoSchedule\}/,
  },
  {
    title: 'a toleration of another value',
    manifest: policy({ tolerations: [{ key: 'dedicated', value: 'web' }] }),
    objects: reserved,
    deny: /untolerated taint dedicated/,
  },
  {
    title: 'a toleration of everything',
    manifest: policy({ tolerations: [{ operator: 'Exists' }] }),
    objects: reserved,
  },
  {
    title: 'PreferNoSchedule never filters',
    manifest: clusterOf(),
    objects: withNodes(tainted('a', 'spot', { effect: 'PreferNoSchedule' })),
  },
  {
    title: 'a starting node',
    manifest: clusterOf(),
    objects: withNodes(tainted('a', 'node.cilium.io/agent-not-ready')),
    warn: /wait until nodes are ready/,
  },
  {
    title: 'a node that is not ready and not tainted yet',
    manifest: clusterOf(),
    objects: withNodes({ ...node('a'), status: { conditions: [{ type: 'Ready', status: 'False' }] } }),
    warn: /not-ready/,
  },
  {
    title: 'a taint that the configuration calls transient',
    manifest: clusterOf(),
    objects: reserved,
    config: { scheduling: { transientTaints: ['dedi*'] } },
    warn: /now/,
  },
  {
    title: 'a cordon',
    manifest: clusterOf(),
    objects: withNodes(node('a', { unschedulable: true })),
    warn: /1 is cordoned.*uncordon/,
  },
  { title: 'no nodes', manifest: clusterOf(), objects: withNodes(), warn: /There are no nodes/ },
  {
    title: 'another scheduler',
    manifest: policy({ schedulerName: 'volcano', nodeSelector: { a: 'b' } }),
    skipped: /placed by the scheduler volcano/,
  },
]);

const exporter = { name: 'exporter', image: 'exporter', resources: { requests: { cpu: '500m' } } };
const defined = (engine, spec) => on(componentDefinition(undefined, mounting(['data'], engine, spec)));
const withCpu = (cpu, fields) => clusterOf({ resources: sized('2Gi', cpu), ...fields });
const busy = (fields) =>
  withNodes(node('a'), pod('secret-name', 'a', { namespace: 'other', requests: { cpu: '15500m' }, ...fields }));

table(t, 'scheduling', [
  { title: 'a pod that just fits', manifest: withCpu('16') },
  {
    title: 'one millicore more',
    manifest: withCpu('16001m'),
    deny: /requests.cpu: .*3 have insufficient cpu.*set the cpu request to 16,/,
  },
  {
    title: 'a limit stands in for the request',
    manifest: clusterOf({ resources: { limits: { memory: '65Gi' } } }),
    deny: /limits.memory: .*set the memory limit to 64Gi/,
  },
  {
    title: 'a large limit with a small request',
    manifest: clusterOf({ resources: { requests: { memory: '1Gi' }, limits: { memory: '65Gi' } } }),
  },
  {
    title: 'replicas that fit only singly',
    manifest: withCpu('10', { replicas: 4 }),
    deny: /set the cpu request to 8, set replicas to 3/,
  },
  {
    title: 'two resources short',
    manifest: clusterOf({ resources: sized('100Gi', '20') }),
    deny: /cpu request to 16 and the memory request to 64Gi/,
  },
  {
    title: 'a sidecar counts, and the fix leaves room for it',
    manifest: withCpu('16'),
    objects: defined({}, { initContainers: [{ ...exporter, restartPolicy: 'Always' }] }),
    deny: /requests 16500m cpu.*set the cpu request to 15500m/,
  },
  {
    title: 'an init container does not add up',
    manifest: withCpu('16'),
    objects: defined({}, { initContainers: [exporter] }),
  },
  {
    title: 'a LimitRange default',
    manifest: clusterOf(),
    objects: on(
      namespaced('LimitRange', 'defaults', {
        spec: { limits: [{ type: 'Container', defaultRequest: { 'example.com/fpga': '1' } }] },
      }),
    ),
    deny: /insufficient example.com\/fpga/,
  },
  {
    title: "a RuntimeClass's overhead",
    manifest: cluster({ runtimeClassName: 'vm', componentSpecs: [component({ resources: sized('2Gi', '16') })] }),
    objects: on({
      apiVersion: 'node.k8s.io/v1',
      kind: 'RuntimeClass',
      metadata: { name: 'vm' },
      overhead: { podFixed: { cpu: '1' } },
    }),
    deny: /set the cpu request to 15,/,
  },
  {
    title: 'a RuntimeClass that is not known may bring the toleration',
    manifest: cluster({ runtimeClassName: 'vm', componentSpecs: [component()] }),
    objects: reserved,
    knowledge: { RuntimeClass: 'unknown' },
    warn: /RuntimeClass/,
  },
  {
    title: 'the pod count',
    manifest: clusterOf({ replicas: 3 }),
    objects: withNodes(node('a', { allocatable: { pods: '2' } })),
    deny: /too many pods.*set replicas to 2/,
  },
  {
    title: 'a node of unknown size',
    manifest: withCpu('500', { replicas: 200 }),
    objects: withNodes({ ...node('a'), status: {} }),
  },
  {
    title: 'a full node, whose pods are not named',
    manifest: clusterOf(),
    objects: busy(),
    warn: /^(?!.*secret-name).*insufficient cpu.*set the cpu request to 500m/,
  },
  { title: 'a finished pod takes no room', manifest: clusterOf(), objects: busy({ phase: 'Succeeded' }) },
  {
    title: 'stale pods take no room',
    manifest: clusterOf(),
    objects: busy(),
    knowledge: { Pod: 'stale' },
    skipped: /out of date/,
  },
  {
    title: 'components that fit only when packed just so',
    manifest: ofComponents(
      ...[7, 6, 6, 5, 4, 4].map((cpu, i) => ({ name: `part${i}`, resources: sized('2Gi', `${cpu}`) })),
    ),
    objects: withNodes(nodes(2)),
  },
  {
    title: 'components whose sum fits, but in no packing',
    manifest: ofComponents(
      { replicas: 2, resources: sized('2Gi', '10') },
      { name: 'proxy', resources: sized('2Gi', '7') },
    ),
    objects: withNodes(nodes(2)),
    deny: /3 pods of "main" and "proxy".*set the cpu request of "proxy" to 6/,
  },
]);

const exposed = (port) => defined({ ports: [{ containerPort: 6379, hostPort: 6379, ...port }] });
const holding = (port) =>
  nodes(3).map((_, i) => pod(`holder-${i}`, `node-${i}`, { ports: [{ hostPort: 6379, ...port }] }));

table(t, 'scheduling', [
  { title: 'a host port on every node', manifest: clusterOf({ replicas: 3 }), objects: exposed() },
  {
    title: 'shards share a fixed host port',
    manifest: sharded(2, { replicas: 2 }),
    objects: exposed(),
    deny: /host port 6379\/TCP.*set shards to 1/,
  },
  {
    title: 'a port that other pods hold',
    manifest: clusterOf(),
    objects: [...exposed(), ...holding()],
    warn: /move the pods/,
  },
  {
    title: 'the same port of another protocol',
    manifest: clusterOf(),
    objects: [...exposed(), ...holding({ protocol: 'UDP' })],
  },
  {
    title: 'the same port on another address',
    manifest: clusterOf(),
    objects: [...exposed({ hostIP: '10.0.0.1' }), ...holding({ hostIP: '10.0.0.2' })],
  },
]);
