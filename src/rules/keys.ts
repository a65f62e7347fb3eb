// Keys of findings, so that one cause gives one finding.
import type { GroupInPlan } from '../analysis/groups.js';
import type { FieldPath } from '../kubernetes/objects/field-path.js';
import { isWorse } from '../util/severity.js';
import type { Finding } from './rule.js';

/** The key and path of a finding about one field. Templates that inherit the field share the component's key. */
export function about({ component, group }: GroupInPlan, path: FieldPath, detail = '') {
  const owner = path.includes('instances') || path.includes('shardTemplates') ? group.id : '';
  return { component: component.name, subject: `${owner}:${detail}`, path };
}

/** One finding for each key: the worst, or else the first. */
export function distinct(findings: Iterable<Finding>): Finding[] {
  const all = [...findings];
  if (all.length < 2) return all;
  const byKey = new Map<string, Finding>();
  for (const finding of all) {
    const key = `${finding.component}/${finding.subject}`;
    const kept = byKey.get(key);
    if (!kept || isWorse(finding.severity, kept.severity)) byKey.set(key, finding);
  }
  return [...byKey.values()];
}
