// Why a proven fault does not deny a request. A database is never trapped.
import { isStart } from '../plan/changes.js';
import type { ObjectFacts } from '../rules/rule.js';
import type { Age, Aged } from './old-against-new.js';
import type { Subject } from './subject.js';

const BY_AGE: Record<Age, string | undefined> = {
  new: undefined,
  old: 'this change does not make it worse',
  unknown: 'the stored Cluster could not be judged',
};

/** What excuses any finding of the request, whatever its age. */
function generalExcuse({ request, warnOnly, stored }: Subject, { plan, previous }: ObjectFacts, passedOver?: string) {
  // A request may be at fault although it changes nothing in its Cluster.
  if (passedOver && !request) return passedOver;
  return (
    warnOnly ?? (stored && plan && previous && isStart(plan, previous) ? 'it starts a stopped Cluster' : undefined)
  );
}

/** Gives a finding's excuse, if it has one, as the end of a sentence. */
export function excuses(subject: Subject, facts: ObjectFacts, passedOver?: string): (each: Aged) => string | undefined {
  const general = generalExcuse(subject, facts, passedOver);
  return ({ rule, finding, age }) => {
    if ((finding.refusedAnyway || finding.destructive) && age !== 'unknown') return undefined;
    // Such a rule judges the very edit that leaves the plan as it is.
    if (passedOver && rule.reads === 'everything') return BY_AGE[age];
    return (finding.unwaivable ? passedOver : general) ?? BY_AGE[age];
  };
}
