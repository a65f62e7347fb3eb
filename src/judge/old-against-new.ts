import type { Facts } from '../analysis/facts.js';
import type { AnyRule, Finding, ObjectFacts } from '../rules/rule.js';
import { isWorse } from '../util/severity.js';
import { runRules, type Reported } from './run-rules.js';
import type { Subject } from './subject.js';

/** `unknown`: the stored Cluster could not be judged. */
export type Age = 'new' | 'old' | 'unknown';

export interface Aged extends Reported {
  age: Age;
}

const familyOf = (rule: AnyRule) => rule.family ?? rule.id;
const keyOf = ({ rule, finding }: Reported) =>
  `${familyOf(rule)}\n${finding.component ?? ''}\n${finding.subject ?? ''}`;

/**
 * Judges the stored Cluster against the same state, and tells for each finding whether the update brings it or makes
 * it worse. Only the rules that reported something run again.
 */
function agesOf(
  reported: Reported[],
  rules: readonly AnyRule[],
  stored: ObjectFacts & Facts,
  outOfTime?: () => boolean,
): Age[] {
  const families = new Set(reported.map(({ rule }) => familyOf(rule)));
  const before = runRules(
    rules.filter((rule) => rule.reads !== 'object' && families.has(familyOf(rule))),
    stored,
    outOfTime,
  );
  // Less may be known of the stored Cluster than of the manifest, which matters to a rule that reads everything.
  const hasFailed = ({ id, reads }: AnyRule) =>
    before.skipped.some((each) => each.rule === id && (each.degraded || reads === 'everything'));
  const failed = new Set(rules.filter(hasFailed).map(familyOf));
  const worst = new Map<string, Finding>();
  for (const each of before.reported) {
    const known = worst.get(keyOf(each));
    if (!known || isWorse(each.finding.severity, known.severity)) worst.set(keyOf(each), each.finding);
  }
  return reported.map((each) => {
    const old = worst.get(keyOf(each));
    if (old) return isWorse(each.finding.severity, old.severity) ? 'new' : 'old';
    const wasPlanned = !stored.plan.exceededLimit;
    return wasPlanned && !failed.has(familyOf(each.rule)) ? 'new' : 'unknown';
  });
}

/** What `rules` reported, each with its age. Without a stored Cluster, all is new. */
export function withAges(
  reported: Reported[],
  rules: readonly AnyRule[],
  subject: Subject,
  facts: ObjectFacts,
  outOfTime?: () => boolean,
): Aged[] {
  const all = (age: Age) => reported.map((each) => ({ age, ...each }));
  const previous = subject.stored && facts.previous;
  if (!previous || reported.length === 0) return all('new');
  if (subject.storedUnreadable) return all('unknown');
  const ages = agesOf(reported, rules, { ...facts, plan: previous, owner: previous.owner }, outOfTime);
  return reported.map((each, i) => ({ age: ages[i] ?? 'new', ...each }));
}
