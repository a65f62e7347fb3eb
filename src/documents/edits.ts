// Edits on values. splices.ts makes the same edits on text.
import type { Edit, Json } from '../kubernetes/objects/edit.js';
import type { FieldPath, Step } from '../kubernetes/objects/field-path.js';

/** An operation of a JSON Patch (RFC 6902). */
export type Operation =
  | { op: 'add' | 'replace'; path: string; value: unknown }
  | { op: 'remove'; path: string }
  | { op: 'move'; from: string; path: string };

function childOf(parent: unknown, step: Step): unknown {
  const has = typeof parent === 'object' && parent !== null && Object.hasOwn(parent, step);
  return has ? (parent as Record<Step, unknown>)[step] : undefined;
}

export const valueAt = (root: unknown, path: FieldPath): unknown => path.reduce(childOf, root);

/** Where the field is after the edit. */
export const pathAfter = (edit: Edit): FieldPath => (edit.op === 'rename' ? edit.path.with(-1, edit.key) : edit.path);

const nested = (path: FieldPath, value: Json): Json =>
  path.reduceRight<Json>((inner, key) => ({ [key]: inner }), value);

/** A copy with the edit made. It shares what did not change. */
export function edited(root: unknown, edit: Edit, depth = 0): unknown {
  const step = edit.path[depth];
  if (step === undefined) return edit.op === 'set' ? edit.value : root;
  const child = edited(childOf(root, step), edit, depth + 1);
  const isLast = depth === edit.path.length - 1 && edit.op !== 'set';
  if (Array.isArray(root)) return root.toSpliced(Number(step), 1, ...(isLast ? [] : [child]));
  if (!isLast) return { ...(root as object), [step]: child };
  const others = Object.entries(root ?? {}).filter(([key]) => key !== step);
  return Object.fromEntries(edit.op === 'rename' ? [...others, [edit.key, child]] : others);
}

const pointer = (path: FieldPath) =>
  path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');

export function jsonPatch(root: unknown, edits: Edit[]): Operation[] {
  return edits.map((edit): Operation => {
    const { path } = edit;
    if (edit.op === 'remove') return { op: 'remove', path: pointer(path) };
    if (edit.op === 'rename') return { op: 'move', from: pointer(path), path: pointer(pathAfter(edit)) };
    const written = path.findIndex((_, at) => (valueAt(root, path.slice(0, at + 1)) ?? undefined) === undefined) + 1;
    if (written === 0) return { op: 'replace', path: pointer(path), value: edit.value };
    return { op: 'add', path: pointer(path.slice(0, written)), value: nested(path.slice(written), edit.value) };
  });
}
