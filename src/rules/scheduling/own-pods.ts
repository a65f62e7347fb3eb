// The pods that the Cluster has already. Those that a change leaves alone keep their nodes; the rest make way.
import { COMPONENT_LABEL, INSTANCE_LABEL, SHARDING_LABEL } from '../../kubeblocks/labels.js';
import type { Plan, PodGroup } from '../../kubeblocks/plan.js';
import { podCount } from '../../kubeblocks/workloads.js';
import type { Pod } from '../../kubernetes/objects.js';
import { admittedPod, podTotal } from '../../kubernetes/pod-defaults.js';
import { hostPortsOf } from '../../placement/cluster/load.js';
import type { NodeTable } from '../../placement/cluster/nodes.js';
import type { Residents } from '../../placement/cluster/residents.js';
import type { RuleContext } from '../rule.js';
import { membersOf, type Member } from './units.js';

export interface OwnPods {
  staying: Pod[];
  leaving: Pod[];
  /** The names of the planned pods that need no node, because they have one. */
  running: Set<string>;
}

export function counterpartIn(plan: Plan | undefined, { component, group }: Member): PodGroup | undefined {
  const before = plan?.components.find(({ name }) => name === component.name);
  return before?.stopped ? undefined : before?.groups.find(({ id }) => id === group.id);
}

export function requestsOf({ pod }: PodGroup): Map<string, number> {
  return podTotal(admittedPod(pod, []), 'requests');
}

/** Whether two groups ask the same of nodes and of other pods, their sizes aside. */
function sameConstraints(a: PodGroup, b: PodGroup): boolean {
  const constraints = ({ pod, sharesHostPorts }: PodGroup) =>
    JSON.stringify([
      [pod.nodeName, pod.nodeSelector, pod.affinity, pod.tolerations, pod.topologySpreadConstraints],
      [pod.runtimeClassName, hostPortsOf(pod), sharesHostPorts],
    ]);
  return constraints(a) === constraints(b);
}

function isUnchanged(group: PodGroup, before: PodGroup | undefined): boolean {
  if (!before || before === group) return before === group;
  const [now, then] = [requestsOf(group), requestsOf(before)];
  const sameSize = [...now.keys(), ...then.keys()].every((name) => (now.get(name) ?? 0) === (then.get(name) ?? 0));
  return sameSize && sameConstraints(group, before);
}

export function ownPodsOf({ plan, previous, operation }: RuleContext, everyone: Residents, nodes: NodeTable): OwnPods {
  const own = everyone.matching(
    [
      { key: INSTANCE_LABEL, operator: 'In', values: [plan.name] },
      { key: COMPONENT_LABEL, operator: 'Exists' },
    ],
    plan.namespace,
  );
  const running = new Set<string>();
  if (own.length === 0) return { staying: [], leaving: [], running };
  const settled = own.filter(({ metadata, spec }) => !metadata.deletionTimestamp && nodes.named(spec.nodeName));
  const settledNames = new Set(settled.map(({ metadata }) => metadata.name));
  // An audit changes nothing, so a component with enough pods is whole even if their names are not the expected ones.
  const isWhole = ({ component: { name, groups } }: Member) =>
    operation === 'audit' &&
    settled.filter(({ metadata: { labels } }) => (labels?.[SHARDING_LABEL] ?? labels?.[COMPONENT_LABEL]) === name)
      .length >= groups.reduce((sum, group) => sum + podCount(group), 0);
  for (const member of membersOf(plan)) {
    const { group } = member;
    if (!isUnchanged(group, counterpartIn(previous, member))) continue;
    const whole = isWhole(member);
    for (const name of group.workloads.flatMap((workload) => group.podNames(workload))) {
      if (whole || settledNames.has(name)) running.add(name);
    }
  }
  const stays = ({ metadata: { name } }: Pod) => settledNames.has(name) && running.has(name);
  return { staying: own.filter(stays), leaving: own.filter((pod) => !stays(pod)), running };
}
