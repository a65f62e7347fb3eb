import { spokenDuration } from '../text/duration.js';
import { counted } from '../text/phrases.js';
import type { Report, Result } from './report.js';

export function countsOf({ results }: Report): { checked: number; denied: number; warned: number; waived: number } {
  const warned = ({ allowed, findings }: Result) => allowed && findings.some(({ action }) => action === 'warn');
  return {
    checked: results.length,
    denied: results.filter(({ allowed }) => !allowed).length,
    warned: results.filter(warned).length,
    waived: results.flatMap(({ findings }) => findings).filter(({ waived }) => waived).length,
  };
}

/** One line for each reason, since one missing kind skips the same rules for every object. */
function skippedLines(results: Result[]): string[] {
  const byReason = new Map<string, { rules: Set<string>; objects: Set<Result> }>();
  for (const result of results) {
    for (const { rule, reason } of result.skipped) {
      const group = byReason.get(reason) ?? { rules: new Set(), objects: new Set() };
      byReason.set(reason, group);
      group.rules.add(rule);
      group.objects.add(result);
    }
  }
  return [...byReason].map(([reason, { rules, objects }]) => {
    const some = objects.size < results.length ? ` for ${counted(objects.size, 'object')}` : '';
    return `Skipped${some}, because ${reason}: ${[...rules].join(', ')}`;
  });
}

/** What a reader must know to trust the result. */
export function caveatsOf({ results, snapshot, assumedNamespace }: Report): string[] {
  const lines = skippedLines(results);
  if (assumedNamespace > 0) {
    const objects = counted(assumedNamespace, 'object that names', 'objects that name');
    lines.push(`Assumed the namespace "default" for ${objects} none. Set another with --namespace.`);
  }
  if (snapshot) lines.push(`The snapshot is ${spokenDuration(snapshot.ageSeconds)} old (taken ${snapshot.takenAt}).`);
  return lines;
}

export function totalsOf(report: Report): string {
  const { checked, denied, warned, waived } = countsOf(report);
  const { passedOver, errors } = report;
  return [
    `Checked ${counted(checked, 'object')}: ${denied} denied, ${warned} with warnings, ${checked - denied - warned} passed.`,
    waived > 0 && `${counted(waived, 'finding')} waived.`,
    passedOver > 0 && `Passed over ${counted(passedOver, 'document of another kind', 'documents of other kinds')}.`,
    errors.length > 0 && `${counted(errors.length, 'error')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
