// A finding that reports a symptom is told which of the other findings explains it.
import { listed } from '../util/phrases.js';
import { matchesWildcard } from '../util/wildcard.js';
import type { Reported } from './run-rules.js';

function explains({ rule, finding }: Reported, symptom: Reported): boolean {
  const { causes = [], component } = symptom.finding;
  if (finding.causes || (component && finding.component && finding.component !== component)) return false;
  // A rule that only advises counts where it is named, and not as one of a policy's many.
  const isCause = (pattern: string) =>
    matchesWildcard(pattern, rule.id) && (!pattern.endsWith('/*') || rule.action === 'deny');
  return causes.some(isCause);
}

export function withCauses<R extends Reported>(all: R[]): R[] {
  return all.map((each) => {
    const { finding } = each;
    if (!finding.causes) return each;
    const ids = [...new Set(all.filter((other) => explains(other, each)).map(({ rule }) => rule.id))];
    if (ids.length === 0)
      return { ...each, finding: { ...finding, message: `${finding.message} No rule explains this.` } };
    const message = `${finding.message} The likely cause is ${listed(ids, 'or')}.`;
    return { ...each, finding: { ...finding, message, fix: `follow the fix of ${listed(ids)}.` } };
  });
}
