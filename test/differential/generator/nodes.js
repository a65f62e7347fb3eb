// Filters that choose among nodes by their labels, names and taints.
import { HOSTNAME, ZONE } from '../../support/objects.js';
import { times } from '../../support/random.js';
import { REQUIRED, ZONES } from './draft.js';

/** Makes the number of nodes that pass a filter matter, and not only whether one does. */
export function sometimesApart(draft, probability = 0.5) {
  if (!draft.random.chance(probability)) return;
  draft.require('podAntiAffinity', { topologyKey: HOSTNAME, labelSelector: draft.selectorOf() });
}

function nodeSelector(draft, { pick, chance }) {
  draft.labelNodes('disk', ['ssd', 'ssd', 'ssd', 'hdd', undefined]);
  draft.policy().nodeSelector = { disk: chance(0.9) ? 'ssd' : 'sdd', ...(chance(0.25) && { [ZONE]: pick(ZONES) }) };
  sometimesApart(draft);
}

function nodeAffinity(draft, { pick, chance, between }) {
  draft.labelNodes('generation', ['3', '5', '7', '10', 'new', undefined]);
  const expression = () =>
    pick([
      { key: ZONE, operator: pick(['In', 'NotIn']), values: [pick(ZONES), 'd'] },
      { key: 'generation', operator: pick(['In', 'NotIn']), values: ['5', '7', 'new'] },
      { key: 'generation', operator: pick(['Exists', 'DoesNotExist']) },
      { key: 'generation', operator: pick(['Gt', 'Lt']), values: [pick(['4', '5', '7'])] },
    ]);
  const field = () => ({ key: 'metadata.name', operator: pick(['In', 'NotIn']), values: [`node-${between(0, 3)}`] });
  const term = () => ({
    ...(chance(0.9) && { matchExpressions: times(chance(0.25) ? 2 : 1, expression) }),
    ...(chance(0.2) && { matchFields: [field()] }),
  });
  const nodeSelectorTerms = times(between(1, 2), term);
  (draft.policy().affinity ??= {}).nodeAffinity = { [REQUIRED]: { nodeSelectorTerms } };
  sometimesApart(draft, 0.4);
}

function nodeName(draft, { pick, chance }) {
  const target = pick(draft.nodes);
  draft.policy().nodeName = chance(0.8) ? target.metadata.name : 'node-gone';
  if (chance(0.5)) draft.taint([target], { key: 'reserved', effect: pick(['NoSchedule', 'NoExecute']) });
  if (chance(0.2)) target.spec.unschedulable = true;
  if (chance(0.3)) target.status.allocatable.cpu = pick(['150m', '250m', '450m']);
}

function taints(draft, { pick, chance, some }) {
  for (const key of ['dedicated', 'example.com/gpu'].slice(0, pick([1, 1, 2]))) {
    const effect = pick(['NoSchedule', 'NoSchedule', 'NoExecute', 'NoExecute', 'PreferNoSchedule']);
    draft.taint(some(draft.nodes, pick([0.4, 0.7, 1])), { key, value: 'db', effect });
    const tolerations = [
      { key, value: 'db' },
      { key, operator: 'Equal', value: 'db', effect },
      { key, operator: 'Exists', effect: 'NoSchedule' },
      { operator: 'Exists', ...(chance(0.5) && { effect: 'NoExecute' }) },
      { key, value: 'cache', effect },
      { key, effect },
    ];
    for (const component of some(draft.components, 0.75)) draft.tolerate(pick(tolerations), component);
  }
  sometimesApart(draft);
}

function cordons(draft, { pick, chance, some }) {
  const unwell = ['node.kubernetes.io/not-ready', 'node.cilium.io/agent-not-ready', 'ToBeDeletedByClusterAutoscaler'];
  for (const node of some(draft.nodes, pick([0.3, 0.3, 0.9]))) {
    if (chance(0.7)) node.spec.unschedulable = true;
    else draft.taint([node], { key: pick(unwell), effect: 'NoSchedule' });
  }
  if (chance(0.25)) draft.tolerate({ key: 'node.kubernetes.io/unschedulable', operator: 'Exists' });
  sometimesApart(draft);
}

export const NODE_FILTERS = [
  { name: 'node selector', narrow: nodeSelector },
  { name: 'node affinity', narrow: nodeAffinity },
  // Such a pod meets only the kubelet's checks, so it is mixed only with filters that the kubelet repeats.
  { name: 'nodeName', narrow: nodeName, onlyWith: ['requests', 'pod count', 'extended resources'] },
  { name: 'taints', narrow: taints },
  { name: 'cordons', narrow: cordons },
];
