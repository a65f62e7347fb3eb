// Node pools, declared or Karpenter's. Each is small enough for every set of nodes that it could add to be listed.
import { nodeClassRef } from '../../support/node-pools.js';
import { HOSTNAME, node, ZONE } from '../../support/objects.js';
import { object } from './draft.js';

const TYPES = {
  'c6i.large': { cpu: 2, gibibytes: 4 },
  'r6i.large': { cpu: 2, gibibytes: 16 },
  'c6i.xlarge': { cpu: 4, gibibytes: 8 },
  'm6i.xlarge': { cpu: 4, gibibytes: 16 },
};
const allocatableOf = ({ cpu, gibibytes }) => ({ cpu: `${cpu * 1000 - 100}m`, memory: `${gibibytes * 1024 - 400}Mi` });

/** The sets of offers, repeats allowed, to which no further one can be added. */
function fullestSets(offers, allows, chosen = [], from = 0) {
  if (!offers.some((offer) => allows([...chosen, offer]))) return [chosen];
  return offers.flatMap((offer, i) =>
    i >= from && allows([...chosen, offer]) ? fullestSets(offers, allows, [...chosen, offer], i) : [],
  );
}

/** Draws a pool, and makes the main component depend on it. */
function drawPool(draft, allows) {
  const { pick, chance, between, shuffled } = draft.random;
  const some = (values) => shuffled(values).slice(0, between(1, 2));
  const [types, zones, tiers] = [some(Object.keys(TYPES)), some(['a', 'b', 'd']), some(['gold', 'silver'])];
  const taints = chance(0.4) ? [{ key: 'pool', value: 'db', effect: 'NoSchedule' }] : [];

  const { spec } = draft.main;
  delete draft.main.shards;
  spec.replicas = between(1, 3);
  spec.resources.requests = { cpu: pick(['500m', '1100m', '1100m', '3']), memory: pick(['1Gi', '3Gi', '3Gi', '9Gi']) };
  const policy = draft.policy();
  policy.nodeSelector = { ...policy.nodeSelector, pool: 'db', ...(chance(0.3) && { tier: 'gold' }) };
  if (chance(0.85)) draft.tolerate({ key: 'pool', operator: 'Exists' });
  if (chance(0.5))
    draft.require('podAntiAffinity', { topologyKey: pick([HOSTNAME, ZONE]), labelSelector: draft.selectorOf() });

  const offers = types.flatMap((type) =>
    zones.flatMap((zone) => tiers.map((tier) => ({ ...TYPES[type], zone, tier }))),
  );
  const nodeOf = (offer, i) =>
    node(`new-${i}`, {
      labels: { pool: 'db', tier: offer.tier, [ZONE]: offer.zone },
      allocatable: allocatableOf(offer),
      taints,
    });
  return { types, zones, tiers, taints, growths: fullestSets(offers, allows).map((set) => set.map(nodeOf)) };
}

function declaredPool(draft, { between }) {
  const maxNodes = between(1, 3);
  const { types, zones, tiers, taints, growths } = drawPool(draft, (set) => set.length <= maxNodes);
  const allocatable = types.map((type) => allocatableOf(TYPES[type]));
  const pool = { name: 'db', labels: { pool: 'db', tier: tiers }, zones, taints, allocatable, maxNodes };
  draft.pool = { growths, config: { scheduling: { nodePools: [pool] } } };
}

function karpenterPool(draft, { pick }) {
  const cpu = pick([3, 4, 6, 7]);
  const { types, zones, tiers, taints, growths } = drawPool(
    draft,
    (set) => set.reduce((sum, offer) => sum + offer.cpu, 0) <= cpu,
  );
  const requirements = Object.entries({ 'node.kubernetes.io/instance-type': types, [ZONE]: zones, tier: tiers }).map(
    ([key, values]) => ({ key, operator: 'In', values }),
  );
  const template = { metadata: { labels: { pool: 'db' } }, spec: { nodeClassRef, requirements, taints } };
  const nodePool = object('karpenter.sh/v1', 'NodePool', { name: 'db' }, { spec: { template, limits: { cpu } } });
  draft.pool = { growths, objects: [nodePool] };
}

// With these, one more node never makes a placement impossible, so only the fullest sets need trying.
const onlyWith = ['taints', 'cordons', 'host ports', 'anti-affinity between components'];

export const POOL_FILTERS = [
  { name: 'declared pools', narrow: declaredPool, group: 'shape', onlyWith },
  { name: 'NodePools', narrow: karpenterPool, group: 'shape', onlyWith },
];
