// Edits on text. Each replaces one key or one scalar within its line, and touches nothing else.
import { EVENT_ID, SCALAR_STYLE } from 'js-yaml-5';
import type { Edit } from '../kubernetes/objects/edit.js';
import type { Document } from './documents.js';
import type { Node } from './positions.js';
import { plainValue } from './scalars.js';

/** New text for the range from `start` up to `end`, which are offsets in a source's text. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Why an edit cannot be made, as the end of a sentence. */
export interface Obstacle {
  because: string;
}

export const isObstacle = <T extends object>(outcome: T | Obstacle): outcome is Obstacle => 'because' in outcome;

const SHARED = { because: 'the value is shared through an anchor, so other fields would change too' };
const UNWRITTEN = { because: 'it takes more than replacing one word that is written in the file' };

const isShared = ({ aliased, target }: Node) => Boolean(aliased ?? target);
const mayBePlain = (text: string) => /^\w[\w./-]*$/.test(text) && plainValue(text) === text;

/** The quotes stay as they are. Text gets some only where it needs them, as in JSON. */
function replacing({ event }: Node, value: unknown, text: string, isJson: boolean): Splice | Obstacle {
  if (event.type !== EVENT_ID.SCALAR || event.valueStart < 0 || typeof value === 'object') return UNWRITTEN;
  const { valueStart: start, valueEnd: end, style } = event;
  if (style > SCALAR_STYLE.DOUBLE_QUOTED || /[\r\n]/.test(text.slice(start, end))) return UNWRITTEN;
  const json = JSON.stringify(value);
  if (style === SCALAR_STYLE.PLAIN) {
    return { start, end, text: typeof value === 'string' && !isJson && mayBePlain(value) ? value : json };
  }
  if (typeof value !== 'string') return { start: start - 1, end: end + 1, text: json };
  return { start, end, text: style === SCALAR_STYLE.SINGLE_QUOTED ? value.replaceAll("'", "''") : json.slice(1, -1) };
}

function spliceFor({ source, root }: Document, edit: Edit): Splice | Obstacle {
  const path = [...root, ...edit.path];
  const way = source.positions.along(path);
  const { key, value } = way[path.length - 1] ?? {};
  const node = edit.op === 'rename' ? key : value;
  if (way.some(({ merged, value }, at) => merged ?? (at < path.length - 1 && isShared(value)))) return SHARED;
  if (!node || edit.op === 'remove') return UNWRITTEN;
  if (isShared(node)) return SHARED;
  const isJson = key?.event.type === EVENT_ID.SCALAR && key.event.style === SCALAR_STYLE.DOUBLE_QUOTED;
  return replacing(node, edit.op === 'rename' ? edit.key : edit.value, source.text, isJson);
}

/** The splices that make all of the edits, or else why one of them cannot be made. */
export function splicesFor(document: Document, edits: Edit[]): Splice[] | Obstacle {
  const outcomes = edits.map((edit) => spliceFor(document, edit));
  return outcomes.find(isObstacle) ?? (outcomes as Splice[]);
}

/** Of two splices at one place, the later counts. */
export function spliced(text: string, splices: Splice[]): string {
  const parts: string[] = [];
  let at = 0;
  for (const splice of [...new Map(splices.map((each) => [each.start, each])).values()].sort(
    (a, b) => a.start - b.start,
  )) {
    parts.push(text.slice(at, splice.start), splice.text);
    at = splice.end;
  }
  return parts.join('') + text.slice(at);
}
