// Where a document's keys and values are written. js-yaml 5 gives offsets, but it is stricter than kubectl, so the
// values come from js-yaml 4.
import { EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml-5';
import type { Event } from 'js-yaml-5';
import type { FieldPath, Step } from '../kubernetes/objects/field-path.js';
import { MOST_REPAIRS, NESTING_DEPTH } from './limits.js';
import { plainValue } from './scalars.js';

/** A scalar, alias, list or mapping as it is written. */
export interface Node {
  event: Extract<Event, { anchorStart: number }>;
  /** An offset in the text, inside any quotes. It is -1 for an empty value. */
  start: number;
  /** A list's entries, or a mapping's keys and values in turn. */
  children: Node[];
  /** What an alias stands for. */
  target?: Node;
  /** An alias stands for it. */
  aliased?: boolean;
}

/** An entry of a list or a mapping. */
export interface Entry {
  key?: Node;
  value: Node;
  /** It comes from another mapping, through `<<`. */
  merged?: boolean;
}

/** The text without one thing that kubectl takes and the standard does not. No offset moves. */
function conformed(text: string, reason: string, at: number): string {
  const [before, after] = [text.slice(0, at), text.slice(at)];
  // Quoted text and brackets may go on at any indentation.
  if (reason === 'deficient indentation')
    return before.replace(/\r?\n(?=.*$)/, (end) => ' '.repeat(end.length)) + after;
  if (reason === 'unknown escape sequence') return before + after.replace(/^'/, '"');
  // A comment needs no space after a quote or a bracket.
  return before + after.replace(/^#.*/, (comment) => ' '.repeat(comment.length));
}

function eventsOf(text: string, repairs = 0): Event[] {
  try {
    return parseEvents(text, { maxDepth: NESTING_DEPTH });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const repaired = conformed(text, error.reason, error.mark?.position ?? 0);
    return repaired === text || repairs === MOST_REPAIRS ? [] : eventsOf(repaired, repairs + 1);
  }
}

export class Positions {
  readonly root: Node | undefined;
  readonly #entries = new Map<Node, Map<Step, Entry>>();

  constructor(readonly text: string) {
    const top: Node[] = [];
    const open = [top];
    const anchors = new Map<string, Node>();
    for (const event of eventsOf(text)) {
      if (event.type === EVENT_ID.POP) open.pop();
      if (event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) continue;
      const start = 'start' in event ? event.start : 'valueStart' in event ? event.valueStart : event.anchorStart;
      const node: Node = { event, start, children: [] };
      open.at(-1)?.push(node);
      if ('start' in event) open.push(node.children);
      if (event.anchorStart < 0) continue;
      const anchor = text.slice(event.anchorStart, event.anchorEnd);
      if (event.type !== EVENT_ID.ALIAS) anchors.set(anchor, node);
      else if ((node.target = anchors.get(anchor))) node.target.aliased = true;
    }
    this.root = top[0];
  }

  /** The entries on the way to a field, as far as it is written. */
  along(path: FieldPath): Entry[] {
    const way: Entry[] = [];
    for (const step of path) {
      const parent = way.at(-1)?.value ?? this.root;
      const entry = parent && this.#entriesOf(parent.target ?? parent).get(step);
      if (!entry) break;
      way.push(entry);
    }
    return way;
  }

  #entriesOf(parent: Node): Map<Step, Entry> {
    const known = this.#entries.get(parent);
    if (known) return known;
    const entries = new Map<Step, Entry>();
    this.#entries.set(parent, entries);
    parent.children.forEach((value, index) => {
      if (parent.event.type === EVENT_ID.SEQUENCE) return void entries.set(index, { value });
      const key = parent.children[index - 1];
      if (!key || index % 2 === 0) return;
      const name = this.#nameOf(key.target ?? key);
      if (name !== '<<') return void entries.set(name, { key, value });
      for (const source of value.event.type === EVENT_ID.SEQUENCE ? value.children.toReversed() : [value]) {
        for (const [step, entry] of this.#entriesOf(source.target ?? source)) {
          entries.set(step, { ...entry, merged: true });
        }
      }
    });
    return entries;
  }

  #nameOf({ event }: Node): string {
    if (event.type !== EVENT_ID.SCALAR) return '';
    const written = getScalarValue(this.text, event);
    return event.style === SCALAR_STYLE.PLAIN ? String(plainValue(written)) : written;
  }
}
