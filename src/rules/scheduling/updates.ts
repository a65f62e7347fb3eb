// Tells the engine which of an update's faults the stored Cluster had too, and whether they got worse.
import type { PodGroup } from '../../kubeblocks/plan.js';
import { podCount } from '../../kubeblocks/workloads.js';
import { REQUIRED } from '../../kubernetes/pod-spec.js';
import { hostPortsOf } from '../../placement/cluster/load.js';
import type { RuleContext } from '../rule.js';
import { assess, isUndecided, type Assessment } from './assess.js';
import type { Fault } from './faults.js';
import { counterpartIn, requestsOf } from './own-pods.js';
import type { Member } from './units.js';

/** Less than one pod, so that it counts only where as many pods are left over as before. */
const LARGER_REQUEST = 0.5;

export interface Standing {
  component: string;
  excess: number;
}

const ownKey = ({ units: [first] }: Fault) => first?.component.name ?? '';

function storedAssessment(context: RuleContext): Assessment | undefined {
  const { plan, previous } = context;
  return previous && previous !== plan ? assess({ ...context, plan: previous }) : undefined;
}

function overlap(a: Fault, b: Fault): boolean {
  return a.units.some(({ component }) => b.units.some((unit) => unit.component.name === component.name));
}

function grew(member: Member, resource: string, { previous }: RuleContext): boolean {
  const before = counterpartIn(previous, member);
  return !before || (requestsOf(member.group).get(resource) ?? 0) > (requestsOf(before).get(resource) ?? 0);
}

/** A resource that was short, and still is, is asked for in a larger amount. */
function asksStillMore(fault: Fault, before: Fault, context: RuleContext): boolean {
  if (before.why.main?.cause !== 'resources') return false;
  const short = fault.why.main?.resources ?? [];
  return fault.units.some((unit) => short.some((resource) => grew(unit, resource, context)));
}

/** Each thing that a group asks of its node and its neighbours, as text. */
function demandsOf({ pod, sharesHostPorts }: PodGroup): string[] {
  const { nodeAffinity, podAffinity, podAntiAffinity } = pod.affinity ?? {};
  const demands = {
    nodeName: pod.nodeName ? [pod.nodeName] : [],
    nodeSelector: Object.entries(pod.nodeSelector ?? {}),
    nodeAffinity: [nodeAffinity?.[REQUIRED] ?? []].flat(),
    together: podAffinity?.[REQUIRED] ?? [],
    apart: podAntiAffinity?.[REQUIRED] ?? [],
    spread: (pod.topologySpreadConstraints ?? []).filter((each) => each.whenUnsatisfiable !== 'ScheduleAnyway'),
    ports: hostPortsOf(pod),
    sharedPorts: sharesHostPorts ? [true] : [],
  };
  return Object.entries(demands).flatMap(([kind, all]) => all.map((each) => kind + JSON.stringify(each)));
}

/** Constraints were at most dropped, and tolerations at most added. */
function isNoTighter(group: PodGroup, before: PodGroup): boolean {
  const tolerated = ({ pod }: PodGroup) => (pod.tolerations ?? []).map((each) => JSON.stringify(each));
  const within = (some: string[], all: string[]) => some.every((each) => all.includes(each));
  return (
    group.pod.runtimeClassName === before.pod.runtimeClassName &&
    within(demandsOf(group), demandsOf(before)) &&
    within(tolerated(before), tolerated(group))
  );
}

/** None of the groups to blame has more pods, larger pods or new constraints. */
function onlyAsksLess({ units }: Fault, context: RuleContext): boolean {
  return units.every((member) => {
    const before = counterpartIn(context.previous, member);
    if (!before || !isNoTighter(member.group, before) || podCount(member.group) > podCount(before)) return false;
    return (
      member.group.replicas <= before.replicas &&
      ![...requestsOf(member.group).keys()].some((name) => grew(member, name, context))
    );
  });
}

/**
 * Which groups are blamed can shift with any edit, so a fault takes the key of an earlier one that shares a component
 * with it, and faults with one key pool their pods.
 */
export function standingOf(fault: Fault, faults: Fault[], context: RuleContext): Standing {
  const stored = storedAssessment(context);
  const earlier = stored?.outcome === assess(context).outcome && 'faults' in stored ? stored.faults : [];
  const forerunner = (each: Fault) => earlier.find((other) => overlap(each, other));
  const keyOf = (each: Fault) => ownKey(forerunner(each) ?? each);
  const component = keyOf(fault);
  const pods = faults.reduce((sum, each) => sum + (keyOf(each) === component ? each.unplaced : 0), 0);
  const before = forerunner(fault);
  // Such groups did not fit before either, though others may have been blamed or more of their pods placed by chance.
  const known = before ?? earlier[0];
  if (known && onlyAsksLess(fault, context))
    return { component: ownKey(known), excess: Math.min(pods, known.unplaced) };
  if (!before) return { component, excess: pods };
  return { component, excess: pods + (asksStillMore(fault, before, context) ? LARGER_REQUEST : 0) };
}

/** The search could not tell whether the stored Cluster fits, so nor can it tell whether a fault is new. */
export function mayBeOld(context: RuleContext): boolean {
  const stored = storedAssessment(context);
  return stored !== undefined && isUndecided(stored);
}
