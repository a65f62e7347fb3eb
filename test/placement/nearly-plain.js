// Seeded scenarios around the edges of the quick proof: each thing that it must notice is there now and then.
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
  REQUIRED,
  term,
  withNodes,
} from '../support/scheduling.js';

const DRIVER = 'example.com/disk';
const RACK = 'example.com/rack';
const TAINT = { key: 'dedicated', effect: 'NoSchedule' };

function nodesOf({ between, pick, chance }) {
  const zones = ['a', 'b', 'c'].slice(0, between(1, 3));
  return times(between(2, 8), (i) =>
    node(`node-${i}`, {
      labels: {
        pool: pick(['db', 'db', 'db', 'web']),
        [RACK]: `rack-${i >> 1}`,
        ...(!chance(0.02) && { [ZONE]: zones[i % zones.length] }),
        ...(chance(0.04) && { [HOSTNAME]: 'node-0' }),
      },
      allocatable: { cpu: pick(['2', '4', '8', '16']), pods: pick(['2', '110', '110', '110']) },
      taints: chance(0.1) ? [TAINT] : undefined,
      unschedulable: chance(0.05),
    }),
  );
}

/** `name` is empty for a shard, which stands for its own. */
function policyOf(name, { pick, chance, between }) {
  const key = () => pick([HOSTNAME, HOSTNAME, HOSTNAME, ZONE, ZONE, ZONE, RACK]);
  const selecting = (fields) =>
    pick([
      ...times(5, () => term(key(), own(name), fields)),
      term(key(), own(), { matchLabelKeys: [COMPONENT], ...fields }),
      term(key(), pick([own(), own('proxy'), { [COMPONENT]: name }]), fields),
    ]);
  const spread = {
    maxSkew: between(1, 2),
    whenUnsatisfiable: 'DoNotSchedule',
    minDomains: chance(0.2) ? 4 : undefined,
  };
  return {
    ...(chance(0.5) && avoiding(selecting(chance(0.15) ? { namespaceSelector: {} } : {}))),
    ...(chance(0.03) && following(term(HOSTNAME, own(name)))),
    ...(chance(0.4) && { topologySpreadConstraints: [selecting(spread)] }),
    ...(chance(0.2) && { nodeSelector: { pool: 'db' } }),
    ...(chance(0.2) && { tolerations: [{ key: TAINT.key, operator: 'Exists' }] }),
    ...(chance(0.02) && { nodeName: 'node-0' }),
  };
}

function clusterOf(random) {
  const { pick, chance, between } = random;
  const specOf = (name, selected) =>
    component({
      name,
      replicas: between(1, 4),
      resources: sized('1Gi', pick(['500m', '1', '2', '3'])),
      volumeClaimTemplates: [claim(), ...(chance(0.2) ? [claim('log')] : [])],
      schedulingPolicy: policyOf(selected, random),
      instances: chance(0.08) ? [{ name: 'other', replicas: 1 }] : undefined,
      volumes: chance(0.02) ? [{ name: 'shared', persistentVolumeClaim: { claimName: 'missing' } }] : undefined,
    });
  return cluster({
    componentSpecs: [specOf('main', 'main'), ...(chance(0.3) ? [specOf('proxy', 'proxy')] : [])],
    shardings: chance(0.2) ? [{ name: 'shard', shards: between(2, 3), template: specOf('shard', '') }] : undefined,
  });
}

/** Each gives the objects that get in the way, on the nodes of these names. */
const OBSTACLES = [
  (hosts) => hosts.map((host) => pod(`web-${host}`, host, { requests: { cpu: '2' } })),
  (hosts) => hosts.map((host) => pod(`old-${host}`, host, { labels: own('main'), phase: 'Running' })),
  (hosts) => hosts.map((host) => pod(`twin-${host}`, host, { labels: own('main'), namespace: 'other' })),
  (hosts) => hosts.map((host) => pod(`cousin-${host}`, host, { labels: { [COMPONENT]: 'main' } })),
  (hosts, { pick }) => {
    const shunned = pick([{ [INSTANCE]: 'db' }, { [COMPONENT]: 'main' }, { [INSTANCE]: 'other' }, {}]);
    const scope = pick([{}, { namespaceSelector: {} }]);
    const affinity = { podAntiAffinity: { [REQUIRED]: [term(ZONE, shunned, scope)] } };
    return hosts.map((host) => pod(`shy-${host}`, host, { affinity }));
  },
  (hosts) =>
    hosts.map((name) => ({
      apiVersion: 'storage.k8s.io/v1',
      kind: 'CSINode',
      metadata: { name },
      spec: { drivers: [{ name: DRIVER, allocatable: { count: 1 } }] },
    })),
  () => [...pinned(0, 'node-0'), ...pinned(1, 'node-0')],
  () => [localVolume('kept', 'gone', { claimRef: { namespace: 'default', name: 'data-db-main-0' } })],
  () => [storageClass('standard', { allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: ['b'] }] }] })],
  () => [storageClass('standard', { provisioner: 'kubernetes.io/no-provisioner' })],
  () => {
    const containers = [{ name: 'engine', image: 'engine', ports: [{ containerPort: 6379, hostPort: 6379 }] }];
    return [componentDefinition(undefined, { runtime: { containers } })];
  },
];

export function nearlyPlain(seed) {
  const random = seeded(seed);
  const nodes = nodesOf(random);
  const hosts = () => random.some(nodes, 0.8).map(({ metadata }) => metadata.name);
  const obstacles = random.some(OBSTACLES, 0.08).flatMap((obstacle) => obstacle(hosts(), random));
  // DaemonSets take their share only where their pods are not known.
  const hasDaemons = random.chance(0.1);
  return {
    seed,
    cluster: JSON.parse(JSON.stringify(clusterOf(random))),
    objects: withNodes(nodes, obstacles, hasDaemons ? [daemonSet({ cpu: '1500m' })] : []),
    knowledge: hasDaemons ? { Pod: 'unknown' } : {},
  };
}
