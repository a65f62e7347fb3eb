import type { Facts } from '../analysis/facts.js';
import type { AnyRule, Finding, ObjectFacts } from '../rules/rule.js';
import { isWorse } from '../util/severity.js';
import { runRules, type Reported } from './run-rules.js';

/** `unknown`: the stored Cluster could not be judged. */
export type Age = 'new' | 'old' | 'unknown';

const familyOf = (rule: AnyRule) => rule.family ?? rule.id;
const keyOf = ({ rule, finding }: Reported) =>
  `${familyOf(rule)}\n${finding.component ?? ''}\n${finding.subject ?? ''}`;

/**
 * Judges the stored Cluster against the same state, and tells for each finding whether the update brings it or makes
 * it worse. Only the rules that reported something run again.
 */
export function agesOf(
  reported: Reported[],
  rules: readonly AnyRule[],
  stored: (ObjectFacts & Facts) | undefined,
  outOfTime?: () => boolean,
): Age[] {
  if (!stored || reported.length === 0) return reported.map(() => 'unknown');
  const families = new Set(reported.map(({ rule }) => familyOf(rule)));
  const before = runRules(
    rules.filter((rule) => families.has(familyOf(rule))),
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
