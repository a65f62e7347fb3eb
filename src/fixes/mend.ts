// Works out what `check --fix` changes in one object. Each edit is tried on the object, and judged, before it counts.
import { edited, pathAfter, valueAt } from '../documents/edits.js';
import type { Manifest } from '../documents/objects.js';
import { isObstacle, splicesFor, type Splice } from '../documents/splices.js';
import type { JudgedFinding, Verdict } from '../judge/verdict.js';
import type { Edit } from '../kubernetes/objects/edit.js';
import { formatPath, isWithin, type FieldPath } from '../kubernetes/objects/field-path.js';
import type { RuleId } from '../rules/rule.js';

/** One key or value that was replaced. */
export interface Change {
  file: string;
  line: number;
  rule: RuleId;
  action: JudgedFinding['action'];
  path: string;
  from: string;
  to: string;
}

export interface Mending {
  manifest: Manifest;
  /** The object as the new text must read. */
  value: Manifest['value'];
  splices: Splice[];
  changes: Change[];
}

const MOST_FINDINGS = 200;

const keyOf = ({ rule, path }: JudgedFinding) => `${rule} ${path}`;

/** Where a field is in the file, in which the earlier renamings have not been made yet. */
function asWritten(path: FieldPath, earlier: Edit[]): FieldPath {
  return earlier.reduceRight(
    (now, edit) => (isWithin(now, pathAfter(edit)) ? [...edit.path, ...now.slice(edit.path.length)] : now),
    path,
  );
}

function changeOf(edit: Edit, before: unknown): Pick<Change, 'path' | 'from' | 'to'> {
  const path = formatPath(pathAfter(edit));
  if (edit.op === 'rename') return { path, from: String(edit.path.at(-1)), to: edit.key };
  const shown = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
  return { path, from: shown(valueAt(before, edit.path)), to: edit.op === 'set' ? shown(edit.value) : '' };
}

/** One edit may lay bare the next, as a misspelt `resources` hides a unit slip, so it goes on until none is left. */
export function mend(manifest: Manifest, judge: (value: Manifest['value']) => Verdict): Mending {
  const mending: Mending = { manifest, value: manifest.value, splices: [], changes: [] };
  const made: Edit[] = [];
  const tried = new Set<string>();
  let verdict = judge(mending.value);
  while (tried.size < MOST_FINDINGS) {
    const finding = verdict.findings.find((each) => each.edits && !each.waived && !tried.has(keyOf(each)));
    if (!finding?.edits) break;
    tried.add(keyOf(finding));
    const { rule, action, edits } = finding;
    const inFile = edits.map((edit) => ({ ...edit, path: asWritten(edit.path, made) }));
    const splices = splicesFor(manifest, inFile);
    if (isObstacle(splices)) continue;

    const value = edits.reduce<unknown>((each, edit) => edited(each, edit), mending.value) as Manifest['value'];
    const after = judge(value);
    // An object that was admitted must stay so, and an edit that does not end its finding was not evident.
    if ((verdict.allowed && !after.allowed) || after.findings.some((each) => keyOf(each) === keyOf(finding))) continue;
    for (const edit of edits) {
      const line = manifest.lineOf(asWritten(edit.path, made));
      mending.changes.push({ file: manifest.file, line, rule, action, ...changeOf(edit, mending.value) });
    }
    mending.splices.push(...splices);
    made.push(...edits);
    [mending.value, verdict] = [value, after];
  }
  return mending;
}
