// Tells the engine which of an update's faults the stored Cluster had too, and whether they got worse.
import { podCount } from '../../kubeblocks/workloads.js';
import type { RuleContext } from '../rule.js';
import { assess, isUndecided, type Assessment } from './assess.js';
import type { Fault } from './faults.js';
import { counterpartIn, requestsOf, sameConstraints } from './own-pods.js';
import { membersOf, type Member } from './units.js';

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

/** No group has more pods, larger pods or other constraints. */
function onlyAsksLess(context: RuleContext): boolean {
  return membersOf(context.plan).every((member) => {
    const before = counterpartIn(context.previous, member);
    if (!before || !sameConstraints(member.group, before) || podCount(member.group) > podCount(before)) return false;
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
  if (!before) return { component, excess: pods };
  // The best attempt is not always the best placement, so its count could rise by chance.
  if (onlyAsksLess(context)) return { component, excess: Math.min(pods, before.unplaced) };
  return { component, excess: pods + (asksStillMore(fault, before, context) ? LARGER_REQUEST : 0) };
}

/** The search could not tell whether the stored Cluster fits, so nor can it tell whether a fault is new. */
export function mayBeOld(context: RuleContext): boolean {
  const stored = storedAssessment(context);
  return stored !== undefined && isUndecided(stored);
}
