import { runRules, type Facts, type Reported } from './run-rules.js';
import type { Rule } from '../rules/rule.js';

/** `unknown`: the stored Cluster could not be judged. */
export type Age = 'new' | 'old' | 'unknown';

const familyOf = (rule: Rule) => rule.family ?? rule.id;
const keyOf = ({ rule, finding }: Reported) =>
  `${familyOf(rule)}\n${finding.component ?? ''}\n${finding.subject ?? ''}`;

/**
 * Judges the stored Cluster against the same state, and tells for each finding whether the update brings it or makes
 * it worse. Only the rules that reported something run again.
 */
export function agesOf(
  reported: Reported[],
  rules: readonly Rule[],
  stored: Facts | undefined,
  outOfTime?: () => boolean,
): Age[] {
  if (!stored || reported.length === 0) return reported.map(() => 'unknown');
  const families = new Set(reported.map(({ rule }) => familyOf(rule)));
  const before = runRules(
    rules.filter((rule) => families.has(familyOf(rule))),
    stored,
    outOfTime,
  );
  const failed = new Set(
    rules.filter(({ id }) => before.skipped.some((each) => each.rule === id && each.degraded)).map(familyOf),
  );
  const excesses = new Map<string, number>();
  for (const each of before.reported) {
    excesses.set(keyOf(each), Math.max(each.finding.excess ?? 0, excesses.get(keyOf(each)) ?? 0));
  }
  return reported.map((each) => {
    const excess = excesses.get(keyOf(each));
    if (excess !== undefined) return (each.finding.excess ?? 0) > excess ? 'new' : 'old';
    const wasPlanned = !stored.plan.excess;
    return wasPlanned && !failed.has(familyOf(each.rule)) ? 'new' : 'unknown';
  });
}
