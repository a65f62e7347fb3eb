// Seeded scenarios at the edge of the quick proof: a plain Cluster on few nodes, with a twist that it must notice.
import { daemonSet } from '../support/node-pools.js';
import {
  claim,
  cluster,
  component,
  componentDefinition,
  HOSTNAME,
  node,
  sized,
  storageClass,
  ZONE,
} from '../support/objects.js';
import { seeded, times } from '../support/random.js';
import {
  avoiding,
  COMPONENT,
  following,
  INSTANCE,
  localVolume,
  own,
  pinned,
  pod,
  spreading,
  term,
  withNodes,
} from '../support/scheduling.js';

const RACK = 'example.com/rack';
const ZONES = ['a', 'b', 'c'];

/** `selected` is empty for a shard, which stands for its own name. */
function plainSpec(name, selected, { between, pick, chance }) {
  const key = () => pick([HOSTNAME, HOSTNAME, ZONE]);
  const [labels, fields] = pick([[own(selected)], [own(), { matchLabelKeys: [COMPONENT] }]]);
  return component({
    name,
    replicas: between(2, 4),
    resources: sized('1Gi', pick(['500m', '1', '2'])),
    volumeClaimTemplates: [claim(), ...(chance(0.2) ? [claim('log')] : [])],
    schedulingPolicy: {
      ...(chance(0.7) && avoiding(term(key(), labels, fields))),
      ...(chance(0.4) && spreading(ZONE, fields, labels)),
    },
  });
}

const onNodes = (make) => (draft) => {
  for (const { metadata } of draft.random.some(draft.nodes, 0.8)) draft.objects.push(make(metadata.name, draft.random));
};
const adding =
  (...objects) =>
  (draft) =>
    draft.objects.push(...objects);
const changingNodes =
  (change) =>
  ({ nodes, random }) =>
    random.some(nodes, 0.5).forEach(change);
const asking =
  (policy) =>
  ({ main, random }) =>
    Object.assign(main.schedulingPolicy, policy(random));

const csiNode = (name) => ({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'CSINode',
  metadata: { name },
  spec: { drivers: [{ name: 'example.com/disk', allocatable: { count: 1 } }] },
});
const SHUNNED = [{ [INSTANCE]: 'db' }, { [COMPONENT]: 'main' }, { [INSTANCE]: 'other' }, {}];
const WITH_HOST_PORT = [{ name: 'engine', image: 'engine', ports: [{ containerPort: 6379, hostPort: 6379 }] }];

const TWISTS = [
  () => {},
  changingNodes(({ spec }) => (spec.unschedulable = true)),
  changingNodes(({ spec }) => (spec.taints = [{ key: 'dedicated', effect: 'NoSchedule' }])),
  changingNodes(({ status }) => (status.allocatable.pods = '1')),
  changingNodes(({ metadata }) => (metadata.labels[HOSTNAME] = 'twin')),
  changingNodes(({ metadata }) => delete metadata.labels[ZONE]),
  onNodes((host) => pod(`web-${host}`, host, { requests: { cpu: '3' } })),
  onNodes((host) => pod(`old-${host}`, host, { labels: own('main') })),
  onNodes((host, { pick }) =>
    pod(`shy-${host}`, host, avoiding(term(ZONE, pick(SHUNNED), pick([{}, { namespaceSelector: {} }])))),
  ),
  onNodes(csiNode),
  (draft) => {
    onNodes((host) => pod(`twin-${host}`, host, { labels: own('main'), namespace: 'other' }))(draft);
    asking(() => avoiding(term(HOSTNAME, own('main'), { namespaceSelector: {} })))(draft);
  },
  (draft) => {
    onNodes((host) => pod(`cousin-${host}`, host, { labels: { [COMPONENT]: 'main' } }))(draft);
    asking(() => avoiding(term(HOSTNAME, { [COMPONENT]: 'main' })))(draft);
  },
  // DaemonSets take their share only where their pods are not known.
  (draft) => {
    draft.objects.push(daemonSet({ cpu: '3' }));
    draft.knowledge.Pod = 'unknown';
  },
  adding(...pinned(0, 'node-0'), ...pinned(1, 'node-0')),
  adding(localVolume('kept', 'gone', { claimRef: { namespace: 'default', name: 'data-db-main-0' } })),
  adding(storageClass('standard', { allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: ['b'] }] }] })),
  adding(storageClass('standard', { provisioner: 'kubernetes.io/no-provisioner' })),
  adding(componentDefinition(undefined, { runtime: { containers: WITH_HOST_PORT } })),
  asking(() => ({ nodeName: 'node-0' })),
  asking(() => ({ nodeSelector: { [RACK]: 'rack-0' } })),
  asking(({ pick }) => avoiding(term(HOSTNAME, pick([own(), own('proxy')])))),
  asking(() => avoiding(term(RACK, own('main')))),
  asking(() => following(term(HOSTNAME, own('main')))),
  asking(() => spreading(ZONE, { minDomains: 4 })),
  asking(() => ({ ...spreading(ZONE, { nodeAffinityPolicy: 'Ignore' }), nodeSelector: { [ZONE]: 'a' } })),
  ({ main }) => Object.assign(main, { replicas: 5, instances: [{ name: 'other', replicas: 2 }] }),
  ({ main }) => (main.volumes = [{ name: 'shared', persistentVolumeClaim: { claimName: 'missing' } }]),
];

/** Seeds take the twists in turn. */
export function nearlyPlain(seed) {
  const random = seeded(seed);
  const { between, pick, chance } = random;
  const zones = between(2, 3);
  const nodes = times(between(3, 6), (i) =>
    node(`node-${i}`, {
      labels: { [ZONE]: ZONES[i % zones], [RACK]: `rack-${i >> 1}` },
      allocatable: { cpu: pick(['4', '8']) },
    }),
  );
  const main = plainSpec('main', 'main', random);
  const componentSpecs = chance(0.5) ? [main, plainSpec('proxy', 'proxy', random)] : [main];
  const shardings = chance(0.2) ? [{ name: 'shard', shards: 2, template: plainSpec('shard', '', random) }] : undefined;
  const draft = { random, nodes, main, objects: [], knowledge: {} };
  TWISTS[seed % TWISTS.length](draft);
  const { objects, knowledge } = draft;
  return { seed, cluster: cluster({ componentSpecs, shardings }), objects: withNodes(nodes, objects), knowledge };
}
