// The annotation that restores a new Cluster up to 1.1: JSON that maps each component to a map of strings.
import { isRecord, type Shape } from '../../kubernetes/objects/shape.js';
import { parseJson } from '../../util/json.js';
import { RESTORE_ANNOTATION } from './labels.js';

export interface RestoreSource {
  name?: string;
  namespace?: string;
  restoreTime?: string;
}

const KEPT = new Set(['name', 'namespace', 'restoreTime']);
/** Stands for any value of a type that the operator cannot read. */
const MISTYPED = 0;

function trimSource(source: unknown): unknown {
  if (!isRecord(source)) return source === null ? {} : MISTYPED;
  const entries = Object.entries(source).flatMap(([key, value]): [string, unknown][] => {
    if (typeof value === 'string') return KEPT.has(key) ? [[key, value]] : [];
    return value === null ? [] : [[key, MISTYPED]];
  });
  return Object.fromEntries(entries);
}

/** Drops the encrypted passwords and the env that it may hold. What is invalid stays invalid in the same way. */
function trim(annotation: string): string {
  const sources = parseJson(annotation);
  if (sources === undefined) return 'not JSON';
  if (!isRecord(sources)) return JSON.stringify(sources === null ? {} : MISTYPED);
  return JSON.stringify(Object.fromEntries(Object.entries(sources).map(([key, each]) => [key, trimSource(each)])));
}

type Annotations = Record<string, string> | undefined;

/** Adds the trimmed annotation to those that `others` reads. */
export function withRestoreAnnotation(others: Shape<Annotations>): Shape<Annotations> {
  return (value, trail) => {
    const annotations = others(value, trail);
    const written = isRecord(value) ? value[RESTORE_ANNOTATION] : undefined;
    return written && typeof written === 'string'
      ? { ...annotations, [RESTORE_ANNOTATION]: trim(written) }
      : annotations;
  };
}

/** The sources by component, or else why the operator cannot read them, as the end of a sentence. */
export function parseRestoreAnnotation(annotation: string): Map<string, RestoreSource> | string {
  const sources = parseJson(annotation);
  if (!isRecord(sources)) return sources === undefined ? 'it is not JSON' : 'it is not a JSON object';
  for (const [component, source] of Object.entries(sources)) {
    if (!isRecord(source)) return `the entry "${component}" is not an object`;
    const mistyped = Object.keys(source).find((key) => typeof source[key] !== 'string');
    if (mistyped !== undefined) return `"${mistyped}" of "${component}" is not a string in quotes`;
  }
  return new Map(Object.entries(sources as Record<string, RestoreSource>));
}
