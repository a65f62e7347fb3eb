// A page of a list is megabytes of JSON. Parsed a few items at a time, it never holds up a review, and what the
// shapes drop is collected while that is still cheap.
import { isRecord } from '../../kubernetes/objects/shape.js';
import { parseJson } from '../../util/json.js';

const BATCH_BYTES = 64 * 1024;
const ITEMS = '"items":[';
const MANAGED_FIELDS = '"managedFields":[{';

export interface Page<Item> {
  metadata: { continue?: string; resourceVersion: string };
  batches: Iterable<Item[]>;
}

/**
 * Managed fields are a third of a pod's bytes and most of its objects, and no rule reads them. Their list holds no other
 * list, so `}]` ends it, unless that stands in a string: what is left is then not JSON, and the whole is parsed.
 */
function parseItems(text: string): unknown {
  let kept = '';
  let from = 0;
  for (let start = text.indexOf(MANAGED_FIELDS); start >= 0; start = text.indexOf(MANAGED_FIELDS, from)) {
    const end = text.indexOf('}]', start);
    if (end < 0) break;
    kept += text.slice(from, start + MANAGED_FIELDS.length);
    from = end;
  }
  return (from > 0 && parseJson(`[${kept}${text.slice(from)}]`)) || parseJson(`[${text}]`);
}

/**
 * Guesses where items end, from how the first one starts. The guess is safe: text from the start of an item parses
 * as a list only if it ends where an item does.
 */
function* batchesOf<Item>(items: Buffer): Generator<Item[]> {
  const boundary = `},${items.toString('utf8', 0, items.indexOf(':') + 1)}`;
  const parse = (start: number, end?: number) => parseItems(items.toString('utf8', start, end));
  let start = 0;
  for (;;) {
    const end = items.indexOf(boundary, start + BATCH_BYTES) + 1;
    const batch = end > 0 && parse(start, end);
    if (!batch) break;
    yield batch as Item[];
    start = end + 1;
  }
  const rest = parse(start);
  if (!rest) throw new Error('a page of the list is not JSON');
  yield rest as Item[];
}

/** Undefined if the body is not a list. */
export function parsePage<Item>(body: Buffer): Page<Item> | undefined {
  const start = body.indexOf(ITEMS) + ITEMS.length;
  const end = body.lastIndexOf(']');
  // Built-in kinds have their items last. Any other layout is parsed in one piece.
  const itemsLast = start >= ITEMS.length && body.toString('utf8', end).trim() === ']}';
  const header = itemsLast && parseJson(`${body.toString('utf8', 0, start)}]}`);
  const page = isRecord(header) && header.metadata ? header : parseJson(body.toString());
  if (!isRecord(page) || !isRecord(page.metadata)) return undefined;
  const batches = page === header ? batchesOf<Item>(body.subarray(start, end)) : [(page.items ?? []) as Item[]];
  return { metadata: page.metadata as Page<Item>['metadata'], batches };
}
