import { printable } from '../../util/printable.js';
import type { Decision } from './decide.js';

/** The longest valid name of an object, with its namespace. */
const LONGEST_NAME = 253 + 1 + 63;

/** The API server silently drops a warning with a control character, and a terminal would obey one in a denial. */
export function oneLine(text: string): string {
  return printable(text.replace(/[\t\n\r]+/g, ' ').trim());
}

/** At most `most` UTF-16 units, and so at most that many code points, never ending in half of a pair. */
export function shortened(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 3).replace(/\p{Cs}$/u, '')}...`;
}

/** Such as `Cluster default/search`. */
export function subjectOf({ kind, namespace, name }: Decision): string {
  return oneLine(`${kind} ${shortened([namespace, name].filter(Boolean).join('/'), LONGEST_NAME)}`);
}
