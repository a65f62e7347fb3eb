// The plan's pod groups, as batches of like pods to place.
import { COMPONENT_LABEL, POD_NAME_LABEL } from '../../kubeblocks/labels.js';
import { OWN_SHARD, type ComponentPlan, type Plan, type PodGroup } from '../../kubeblocks/plan.js';
import { inWorkload } from '../../kubeblocks/workloads.js';
import { memo } from '../../placement/memo.js';
import type { Batch, Problem, Template } from '../../placement/problem.js';
import type { Labels } from '../../placement/selectors.js';
import type { RuleContext } from '../rule.js';
import { templatesOf } from './templates.js';

/** A pod group, which is the smallest thing that a finding can be about. */
export interface Unit {
  component: ComponentPlan;
  group: PodGroup;
  batches: Batch[];
}

export type Member = Omit<Unit, 'batches'>;

/** The groups that have pods. */
export function membersOf({ components }: Plan): Member[] {
  return components.flatMap((component) =>
    component.stopped ? [] : component.groups.map((group) => ({ component, group })),
  );
}

export function hasOwnScheduler({ pod }: PodGroup): boolean {
  return Boolean(pod.schedulerName) && pod.schedulerName !== 'default-scheduler';
}

/** A group's constraints on other pods, as text to look for label keys and values in. */
export function selectorText({ pod: { affinity, topologySpreadConstraints } }: PodGroup): string {
  if (!affinity && !topologySpreadConstraints) return '';
  return JSON.stringify([affinity?.podAffinity, affinity?.podAntiAffinity, topologySpreadConstraints]);
}

/** `running` names pods to leave out. */
export function unitOf({ component, group }: Member, context: RuleContext, running?: ReadonlySet<string>): Unit {
  const { plan } = context;
  const selectors = selectorsIn(plan);
  const own = component.sharding ? selectorText(group) : '';
  const byPod = selectors.includes(POD_NAME_LABEL) && plan.release.atLeast(0, 9);
  // Shards are placed as one batch unless something tells them apart.
  const byWorkload =
    byPod ||
    group.sharesHostPorts ||
    own.includes(OWN_SHARD) ||
    own.includes('atchLabelKeys') ||
    selectors.includes(`${component.name}-`);
  const templateOf = templatesOf(group, context);
  const batches: Batch[] = [];
  let alike = new Map<Template, Batch>();
  for (const workload of group.workloads) {
    if (byWorkload) alike = new Map();
    for (const podName of group.podNames(workload)) {
      if (running?.has(podName)) continue;
      if (byPod) alike.clear();
      const template = templateOf(workload, podName);
      memo(alike, template, () => {
        const { labels, pod } = component.sharding ? inWorkload(group, workload) : group;
        const batch: Batch = {
          template,
          count: 0,
          labels: byPod ? { ...labels, [POD_NAME_LABEL]: podName } : labels,
          constraints: pod,
          portGroup: group.sharesHostPorts ? `of ${labels[COMPONENT_LABEL] ?? workload}` : undefined,
        };
        batches.push(batch);
        return batch;
      }).count++;
    }
  }
  return { component, group, batches };
}

const selectorTexts = new WeakMap<Plan, string>();

function selectorsIn(plan: Plan): string {
  let text = selectorTexts.get(plan);
  if (text === undefined) {
    text = membersOf(plan)
      .map(({ group }) => selectorText(group))
      .join('');
    selectorTexts.set(plan, text);
  }
  return text;
}

export function podsOf(units: readonly Unit[]): number {
  return units.reduce((sum, { batches }) => batches.reduce((total, { count }) => total + count, sum), 0);
}

/** The problem of placing `chosen`, while the rest of `all` come too. */
export function problemOf(chosen: readonly Unit[], all: readonly Unit[], { name, namespace }: Plan): Problem {
  const placed = chosen.filter(({ group }) => !hasOwnScheduler(group));
  const companions: Labels[] = all
    .filter((unit) => !placed.includes(unit))
    .flatMap(({ batches }) => batches.map(({ labels }) => labels));
  return { namespace, instance: name, batches: placed.flatMap(({ batches }) => batches), companions };
}
