import { loadAll, type LoadOptions, type State } from 'js-yaml';
import { isRecord } from '../kubernetes/objects/shape.js';
import { EXPANDED_VALUES, NESTING_DEPTH } from './limits.js';
import { KUBECTL_SCHEMA } from './scalars.js';

/** For each mapping and list, the line of each key or entry, counted from 0. */
export type Lines = WeakMap<object, Map<string | number, number>>;

interface Node {
  line: number;
  children: Node[];
  value?: unknown;
  role?: 'key' | 'merge';
}

// `json` lets a repeated key replace the earlier one, as it does for kubectl.
const OPTIONS = { schema: KUBECTL_SCHEMA, json: true, maxDepth: NESTING_DEPTH, maxTotalMergeKeys: EXPANDED_VALUES };
const COLON_NEXT = /[ \t]*:/y;

function roleOf(state: State & { tag?: string }): Node['role'] {
  COLON_NEXT.lastIndex = state.position;
  if (!COLON_NEXT.test(state.input)) return undefined;
  return state.tag === 'tag:yaml.org,2002:merge' ? 'merge' : 'key';
}

function entryLines(list: unknown[], children: Node[]): Map<number, number> {
  // An empty entry may have no node.
  const written = children.filter(({ value }) => value !== null).values();
  return new Map(list.flatMap((entry, index) => (entry === null ? [] : [[index, written.next().value?.line ?? 0]])));
}

/** Also settles merges as kubectl does: unlike in the YAML standard, `<<` replaces the keys written above it. */
function keyLines(mapping: Record<string, unknown>, children: Node[], lines: Lines): Map<string, number> {
  const found = new Map<string, number>();
  children.forEach(({ role, line, value }, index) => {
    if (role === 'key') found.set(String(value), line);
    if (role !== 'merge') return;
    const keysBelow = new Set(children.slice(index).flatMap((node) => (node.role ? [String(node.value)] : [])));
    const sources = [children[index + 1]?.value].flat().filter(isRecord);
    for (const source of sources.reverse()) {
      for (const key of Object.keys(source).filter((key) => !keysBelow.has(key))) {
        mapping[key] = source[key];
        found.set(key, lines.get(source)?.get(key) ?? line);
      }
    }
  });
  return found;
}

/** Slower than `parseYaml`, so it is kept for the documents that a report points into. */
export function parseYamlWithLines(text: string): { values: unknown[]; lines: Lines } {
  const lines: Lines = new WeakMap();
  const open: Node[] = [];
  const listener: LoadOptions['listener'] = (event, state) => {
    if (event === 'open') return void open.push({ line: state.line, children: [] });
    const node = open.pop() as Node;
    const value: unknown = state.result;
    node.value = value;
    node.role = roleOf(state);
    if (typeof value === 'object' && value !== null && node.children.length > 0 && !lines.has(value)) {
      const { children } = node;
      lines.set(value, isRecord(value) ? keyLines(value, children, lines) : entryLines(value as unknown[], children));
    }
    node.children = [];
    open.at(-1)?.children.push(node);
  };
  return { values: loadAll(text, null, { ...OPTIONS, listener }), lines };
}

export function parseYaml(text: string): unknown[] {
  return text.includes('<<') ? parseYamlWithLines(text).values : loadAll(text, null, OPTIONS);
}
