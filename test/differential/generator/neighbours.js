// Filters on where other pods are: affinity, anti-affinity and topology spread.
import { HOSTNAME, ZONE } from '../../support/objects.js';
import { times } from '../../support/random.js';
import { COMPONENT, INSTANCE, REQUIRED } from './draft.js';
import { sometimesApart } from './nodes.js';

const RACK = 'example.com/rack';

/** A topology key. Racks cut across zones, and some nodes are in none. */
export function topologyKey(draft) {
  const key = draft.random.pick([HOSTNAME, HOSTNAME, ZONE, ZONE, RACK]);
  if (key === RACK) draft.labelNodes(RACK, ['r1', 'r1', 'r2', 'r2', 'r3', undefined]);
  return key;
}

/** The ways in which a term can reach, or fail to reach, another namespace. */
const namespaceScope = (draft) =>
  draft.random.pick([
    {},
    {},
    { namespaces: [draft.otherNamespace] },
    { namespaces: [draft.namespace, draft.otherNamespace] },
    { namespaceSelector: {} },
    { namespaceSelector: { matchLabels: { team: draft.random.pick(['shop', 'other']) } } },
  ]);

const anyNamespace = (draft) => draft.random.pick([draft.namespace, draft.namespace, draft.otherNamespace]);

function antiAffinity(draft, { chance }) {
  const own = chance(0.25)
    ? { labelSelector: { matchLabels: { [INSTANCE]: 'db' } }, matchLabelKeys: [COMPONENT] }
    : { labelSelector: draft.selectorOf() };
  draft.require('podAntiAffinity', { topologyKey: topologyKey(draft), ...own });
  if (chance(0.2)) draft.require('podAntiAffinity', { topologyKey: topologyKey(draft), ...own });
}

function betweenComponents(draft, { pick, chance, shuffled }) {
  const [one, other] = shuffled([draft.main, draft.second()]);
  const ofCluster = { matchLabels: { [INSTANCE]: 'db' } };
  const term = pick([
    { labelSelector: draft.selectorOf(other) },
    { labelSelector: draft.selectorOf(other) },
    { labelSelector: ofCluster, mismatchLabelKeys: [COMPONENT] },
    { labelSelector: pick([ofCluster, {}]) },
  ]);
  draft.require('podAntiAffinity', { topologyKey: topologyKey(draft), ...term }, one);
  if (chance(0.3))
    draft.require('podAntiAffinity', { topologyKey: HOSTNAME, labelSelector: draft.selectorOf(one) }, one);
}

function residents(draft, { chance, some }) {
  const key = topologyKey(draft);
  const repelled = chance(0.5);
  if (repelled) {
    const labelSelector = { matchLabels: { app: 'batch' } };
    draft.require('podAntiAffinity', { topologyKey: key, labelSelector, ...namespaceScope(draft) });
  }
  for (const node of some(draft.nodes, 0.65)) {
    const term = { topologyKey: key, labelSelector: draft.selectorOf(), ...namespaceScope(draft) };
    const affinity = repelled ? undefined : { podAntiAffinity: { [REQUIRED]: [term] } };
    draft.addPod(node, { namespace: anyNamespace(draft), labels: { app: 'batch' }, affinity });
  }
  sometimesApart(draft, 0.4);
}

function podAffinity(draft, { pick, chance, some }) {
  const key = topologyKey(draft);
  const target = pick(['itself', 'component', 'resident']);
  if (target === 'resident') {
    const labelSelector = { matchLabels: { app: 'cache' } };
    draft.require('podAffinity', { topologyKey: key, labelSelector, ...namespaceScope(draft) });
    for (const node of some(draft.nodes, 0.6)) {
      draft.addPod(node, { namespace: anyNamespace(draft), labels: { app: 'cache' } });
    }
  } else {
    const other = target === 'itself' ? draft.main : draft.second();
    draft.require('podAffinity', { topologyKey: key, labelSelector: draft.selectorOf(other) });
    // Two components that each wait for the other can never start.
    if (target === 'component' && chance(0.2)) {
      draft.require('podAffinity', { topologyKey: key, labelSelector: draft.selectorOf() }, other);
    }
  }
  sometimesApart(draft, 0.35);
}

function topologySpread(draft, { pick, chance, between, some }) {
  draft.main.spec.labels = { tier: 'data' };
  const keys = new Set(times(pick([1, 1, 2]), () => topologyKey(draft)));
  draft.policy().topologySpreadConstraints = [...keys].map((key) => ({
    topologyKey: key,
    maxSkew: pick([1, 1, 1, 2]),
    labelSelector: chance(0.4) ? { matchLabels: { tier: 'data' } } : draft.selectorOf(),
    ...(chance(0.95)
      ? { whenUnsatisfiable: 'DoNotSchedule', minDomains: pick([undefined, undefined, between(2, 4)]) }
      : { whenUnsatisfiable: 'ScheduleAnyway' }),
    nodeAffinityPolicy: pick([undefined, 'Honor', 'Ignore']),
    nodeTaintsPolicy: pick([undefined, undefined, 'Honor', 'Ignore']),
    ...(chance(0.15) && { labelSelector: { matchLabels: { [INSTANCE]: 'db' } }, matchLabelKeys: [COMPONENT] }),
  }));
  // A node that takes no pod can still hold the minimum at zero.
  const closed = pick(draft.nodes);
  const cause = pick(['taint', 'taint', 'selector', 'size', 'none']);
  if (cause === 'taint') draft.taint([closed], { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' });
  if (cause === 'size') closed.status.allocatable.memory = '64Mi';
  if (cause === 'selector') {
    for (const node of draft.nodes) if (node !== closed) node.metadata.labels.role = 'worker';
    draft.policy().nodeSelector = { ...draft.policy().nodeSelector, role: 'worker' };
  }
  for (const node of some(draft.nodes, 0.25)) {
    draft.addPod(node, { namespace: anyNamespace(draft), labels: { tier: 'data' } });
  }
}

export const NEIGHBOUR_FILTERS = [
  { name: 'anti-affinity', narrow: antiAffinity },
  { name: 'anti-affinity between components', narrow: betweenComponents },
  { name: 'anti-affinity with existing pods', narrow: residents },
  { name: 'pod affinity', narrow: podAffinity },
  { name: 'topology spread', narrow: topologySpread },
];
