// The operator's part: what it adds to a manifest or takes from it in each release, and how it scales.
import { HOSTNAME, ZONE } from '../../support/objects.js';
import { amount, COMPONENT, INSTANCE, NODE_SIZE, SHARDING } from './draft.js';
import { topologyKey } from './neighbours.js';
import { sometimesApart } from './nodes.js';
import { VOLUME_FILTERS } from './volumes.js';

function defaultTolerations(draft, { pick, chance, some }) {
  const taint = { key: 'kb-data', value: 'true', effect: 'NoSchedule' };
  draft.operatorSettings.DATA_PLANE_TOLERATIONS = JSON.stringify([{ ...taint, operator: 'Equal' }]);
  draft.taint(some(draft.nodes, pick([0.6, 1, 1])), taint);
  // 1.0.1 adds them only where there is a policy, even an empty one.
  if (chance(0.5)) draft.spec.schedulingPolicy ??= {};
  sometimesApart(draft, 0.2);
}

function replaceOrMerge(draft, { pick, chance, some }) {
  draft.labelNodes('pool', ['db', 'db', 'web']);
  draft.taint(some(draft.nodes, pick([0.3, 1])), { key: 'pool', effect: 'NoSchedule' });
  const fields = () => ({
    ...(chance(0.5) && { nodeSelector: { pool: pick(['db', 'db', 'gone']) } }),
    ...(chance(0.6) && { tolerations: [{ key: 'pool', operator: 'Exists' }] }),
  });
  if (chance(0.6)) draft.spec.schedulingPolicy = fields();
  for (const { spec, runtime } of draft.components) {
    if (chance(0.4)) spec.schedulingPolicy = { ...fields(), ...spec.schedulingPolicy };
    if (chance(0.6)) Object.assign(runtime, fields());
  }
}

function legacyAffinity(draft, { pick, chance, some }) {
  draft.labelNodes('tier', ['gold', 'gold', 'silver', 'bronze']);
  const affinity = () => ({
    podAntiAffinity: pick(['Required', 'Required', 'Required', 'Preferred']),
    topologyKeys: chance(0.9) ? [topologyKey(draft)] : undefined,
    nodeLabels: pick([undefined, undefined, { tier: 'gold' }, { tier: 'gold,silver' }]),
  });
  const tolerations = () => [{ key: pick(['licensed', 'licensed', 'spot']), operator: 'Exists' }];
  draft.taint(some(draft.nodes, 0.25), { key: 'licensed', effect: 'NoSchedule' });
  for (const spec of [draft.spec, ...draft.components.map((component) => component.spec)]) {
    if (chance(0.6)) spec.affinity = affinity();
    if (chance(0.4)) spec.tolerations = tolerations();
  }
}

function shardSelectors(draft, { pick, chance }) {
  draft.shard(
    ...pick([
      [2, 2],
      [2, 3],
      [2, 3],
      [3, 2],
    ]),
  );
  if (chance(0.25)) {
    draft.annotations['apps.kubeblocks.io/shard-pod-anti-affinity'] = 'main';
    return;
  }
  // An empty name means the pod's own shard from 1.0.2. The sharding's bare name matches no pod.
  const selector = pick([{ [COMPONENT]: '' }, { [COMPONENT]: '' }, { [COMPONENT]: 'main' }, { [SHARDING]: 'main' }]);
  const labelSelector = { matchLabels: { [INSTANCE]: 'db', ...selector } };
  draft.require('podAntiAffinity', { topologyKey: pick([HOSTNAME, ZONE]), labelSelector });
}

function instanceTemplates(draft, { pick, chance, between, some }) {
  draft.labelNodes('size', ['large', 'large', 'small']);
  draft.taint(some(draft.nodes, 0.4), { key: 'stateful', effect: 'NoSchedule' });
  for (const component of draft.components) draft.tolerate({ key: 'stateful', operator: 'Exists' }, component);
  sometimesApart(draft, 0.4);
  const { spec } = draft.main;
  const cpu = amount('cpu', NODE_SIZE.cpu * pick([0.3, 0.6, 0.6, 1.1]));
  const template = {
    name: 'big',
    replicas: pick([undefined, between(1, spec.replicas)]),
    ...(chance(0.6) && { resources: { requests: { cpu }, limits: { cpu } } }),
    ...(chance(0.7) && { schedulingPolicy: { nodeSelector: { size: 'large' } } }),
  };
  spec.instances = [template];
}

/** The Cluster runs already, with fewer replicas. */
function scaleOut(draft, { between, chance }) {
  const { spec } = draft.main;
  delete draft.main.shards;
  draft.storedReplicas = between(1, spec.replicas);
  spec.replicas++;
  if (chance(0.5)) sometimesApart(draft, 1);
  else spec.resources.requests.memory = amount('memory', NODE_SIZE.memory * (chance(0.7) ? 0.6 : 0.4));
}

export const RELEASE_FILTERS = [
  { name: 'default tolerations', narrow: defaultTolerations },
  { name: 'replace or merge', narrow: replaceOrMerge },
  { name: 'legacy affinity', narrow: legacyAffinity, releases: ['0.8.4', '0.9.5'] },
  { name: 'shard selectors', narrow: shardSelectors, group: 'shape' },
  { name: 'instance templates', narrow: instanceTemplates, group: 'shape' },
  // No claim is bound here when its pod is placed, which a pod that runs would need.
  { name: 'scale-out', narrow: scaleOut, group: 'shape', notWith: VOLUME_FILTERS },
];
