// The plan's pod groups, as batches of like pods to place.
import { COMPONENT_LABEL, POD_NAME_LABEL } from '../../kubeblocks/api/labels.js';
import { likely } from '../../kubeblocks/releases/release.js';
import type { Batch, Problem, Template } from '../../placement/problem.js';
import type { Labels } from '../../placement/selectors.js';
import { OWN_SHARD, type ComponentPlan, type Plan, type PodGroup } from '../../plan/plan.js';
import { inWorkload } from '../../plan/pods/workloads.js';
import { memo } from '../../util/memo.js';
import { valuesIn } from '../../util/size.js';
import type { Facts } from '../facts.js';
import type { GroupInPlan } from '../groups.js';
import { visibleConstraints } from '../tenancy.js';
import { selectedBy, selectedInPlan, type SelectedLabels } from './selected-labels.js';
import { templatesOf } from './templates.js';

/** A pod group, which is the smallest thing that a finding can be about. */
export interface Unit {
  component: ComponentPlan;
  group: PodGroup;
  batches: Batch[];
}

export function hasOwnScheduler({ pod }: PodGroup): boolean {
  return !pod.nodeName && Boolean(pod.schedulerName) && pod.schedulerName !== 'default-scheduler';
}

const STEPS_PER_CLAIM = 6;

/** Shards are placed as one batch unless a constraint can tell them apart. */
function shardsDiffer({ component, group }: GroupInPlan, inPlan: SelectedLabels): boolean {
  const own = selectedBy([group]);
  const namesAShard = (value: string) => value.includes(`${component.name}-`);
  return own.byOwnValue || own.values.has(OWN_SHARD) || [...inPlan.values].some(namesAShard);
}

/** `running` names pods to leave out. */
export function unitOf({ component, group }: GroupInPlan, facts: Facts, running?: ReadonlySet<string>): Unit {
  const { plan } = facts;
  const selected = selectedInPlan(facts);
  const byPod = selected.keys.has(POD_NAME_LABEL) && likely(plan.release, 'usesInstanceSets');
  const byWorkload =
    byPod || group.sharesHostPorts || (component.sharding && shardsDiffer({ component, group }, selected));
  const { affinity, topologySpreadConstraints, nodeSelector, tolerations } = group.pod;
  const size = valuesIn([group.labels, affinity, topologySpreadConstraints, nodeSelector, tolerations]);
  facts.budget.charge(size + group.pods.length * (1 + STEPS_PER_CLAIM * group.claims.length));
  const templateOf = templatesOf(group, facts);
  const batches: Batch[] = [];
  const alike = new Map<Template, Batch>();
  let lastWorkload: string | undefined;
  for (const planned of group.pods) {
    const { name, workload } = planned;
    if (running?.has(name)) continue;
    if (byPod || (byWorkload && workload !== lastWorkload)) alike.clear();
    lastWorkload = workload;
    const template = templateOf(planned);
    memo(alike, template, () => {
      facts.budget.charge(size);
      const { labels, pod } = component.sharding ? inWorkload(group, workload) : group;
      const batch: Batch = {
        template,
        count: 0,
        size,
        labels: byPod ? { ...labels, [POD_NAME_LABEL]: name } : labels,
        constraints: visibleConstraints(pod, facts),
        portGroup: group.sharesHostPorts ? `of ${labels[COMPONENT_LABEL] ?? workload}` : undefined,
      };
      batches.push(batch);
      return batch;
    }).count++;
  }
  return { component, group, batches };
}

export function podsOf(units: readonly Unit[]): number {
  return units.reduce((sum, { batches }) => batches.reduce((total, { count }) => total + count, sum), 0);
}

/** The problem of placing `chosen`, while the rest of `all` come too. */
export function problemOf(chosen: readonly Unit[], all: readonly Unit[], { name, namespace }: Plan): Problem {
  const placed = chosen.filter(({ group }) => !hasOwnScheduler(group));
  const isPlaced = new Set(placed);
  const companions: Labels[] = all
    .filter((unit) => !isPlaced.has(unit))
    .flatMap(({ batches }) => batches.map(({ labels }) => labels));
  return { namespace, instance: name, batches: placed.flatMap(({ batches }) => batches), companions };
}
