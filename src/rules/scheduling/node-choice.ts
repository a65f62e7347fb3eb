// Fixes for pods that ask for nodes that do not exist, or do not tolerate those that do.
import { isTransient } from '../../analysis/scheduling/assess.js';
import type { Fault } from '../../analysis/scheduling/faults.js';
import type { Trial } from '../../analysis/scheduling/sizing.js';
import type { Taint } from '../../kubernetes/objects/core-kinds.js';
import { at } from '../../kubernetes/objects/field-path.js';
import { nodeTable, type NodeTable } from '../../placement/cluster/nodes.js';
import { requirementsOf } from '../../placement/selectors.js';
import type { PodGroup } from '../../plan/plan.js';
import type { Derivation } from '../../state/cluster-state.js';
import { nearest } from '../../util/nearest.js';
import { listed, quoted } from '../../util/phrases.js';
import { evident, setTo, type Remedy } from '../fix.js';
import type { RuleContext } from '../rule.js';

const CONTROL_PLANE_TAINTS = ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master'];
const MOST_TAINTS_TRIED = 3;

export const labelKeys: Derivation<Set<string>> = {
  from: ['Node'],
  compute: (state) => new Set(state.derive(nodeTable).nodeInfos.flatMap(({ labels }) => Object.keys(labels))),
};

function tolerationText({ key, value, effect }: Taint): string {
  return `{key: ${key}, ${value ? `value: ${quoted(value)}` : 'operator: Exists'}, effect: ${effect}}`;
}

/** The toleration that lets the pods fit, or that at least opens a node when none is open. */
export function missingToleration({ stuck, why }: Fault, fits: Trial, context: RuleContext): Remedy | undefined {
  const { group } = stuck;
  // More nodes are no help where every domain has one already.
  if (why.crowded && why.crowded.domains === why.crowded.topology.size) return undefined;
  const isForWorkloads = (taints: Taint[]) => !taints.some(({ key }) => CONTROL_PLANE_TAINTS.includes(key));
  const isBlamed = why.open === 0 && why.main?.taints !== undefined;
  const options = why.closed
    .flatMap(({ reason: { taints } }) => (taints?.some((taint) => isTransient(taint, context)) ? [] : [taints ?? []]))
    .filter((taints) => taints.length > 0)
    .sort((a, b) => Number(isForWorkloads(b)) - Number(isForWorkloads(a)))
    .filter((taints) => isBlamed || isForWorkloads(taints))
    .slice(0, MOST_TAINTS_TRIED);
  const tolerating = (taints: Taint[]): PodGroup => ({
    ...group,
    pod: { ...group.pod, tolerations: [...(group.pod.tolerations ?? []), ...taints] },
  });
  const taints = options.find((each) => fits(stuck, tolerating(each))) ?? (isBlamed ? options[0] : undefined);
  return (
    taints && { advice: `add the toleration${taints.length > 1 ? 's' : ''} ${listed(taints.map(tolerationText))}` }
  );
}

function otherValue(key: string, wanted: string[], nodes: NodeTable, context: RuleContext) {
  const { values } = nodes.topology(key);
  if (wanted.some((value) => values.includes(value))) return undefined;
  const [first = ''] = wanted;
  if (values.length === 0) {
    const meant = nearest(key, context.state.derive(labelKeys));
    return { advice: meant ? `select by the label ${meant} (no node has ${key})` : `label nodes with ${key}=${first}` };
  }
  const value = nearest(first, values);
  if (value !== undefined) return { advice: `change ${key} from ${quoted(first)} to ${quoted(value)}`, value };
  return { advice: `select a value of ${key} that nodes have (${listed(values.toSorted().map(quoted), 'or', 3)})` };
}

/** Mends the first label or name that the pods ask for and no node has. */
export function nearestLabel({ stuck }: Fault, fits: Trial, context: RuleContext): Remedy | undefined {
  const { group } = stuck;
  const { nodeName, nodeSelector, affinity } = group.pod;
  const nodes = context.state.derive(nodeTable);
  if (nodeName && !nodes.named(nodeName)) {
    const meant = nearest(nodeName, nodes.singly.values);
    return { advice: meant ? `change nodeName to ${quoted(meant)}` : 'name a node that exists' };
  }
  for (const { key, values = [] } of requirementsOf({ matchLabels: nodeSelector })) {
    const other = otherValue(key, values, nodes, context);
    if (!other) continue;
    const { advice, value } = other;
    if (value === undefined || group.legacyAffinity) return { advice };
    const helps = fits(stuck, { ...group, pod: { ...group.pod, nodeSelector: { ...nodeSelector, [key]: value } } });
    return helps ? evident(setTo(at(group.paths.nodeSelector, key), value, advice)) : { advice };
  }
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  for (const { key, operator, values = [] } of terms.flatMap(({ matchExpressions = [] }) => matchExpressions)) {
    const other = operator === 'In' ? otherValue(key, values, nodes, context) : undefined;
    if (other) return { advice: other.advice };
  }
  return undefined;
}
