import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';

const METACHARACTER = /[\\.+*?()|[\]{}^$]/;
// Far longer than any real pattern. Compiling is the one step whose cost RE2 does not bound.
const LONGEST_PATTERN = 512;

/** RE2 is the operator's dialect, and matches in linear time. An invalid pattern matches nothing. */
function compile(pattern: string): RE2JS | false {
  try {
    return RE2JS.compile(pattern);
  } catch {
    return false;
  }
}

// Bounded by instructions, since a short pattern such as `a{1000}` compiles to many.
const compiled = new LRUCache<string, RE2JS | false>({
  maxSize: 100_000,
  sizeCalculation: (expression) => 100 + (expression ? expression.programSize() : 0),
  memoMethod: compile,
});

export function isExpression(pattern: string): boolean {
  return METACHARACTER.test(pattern);
}

/** The size of an expression's program, to which the cost of a match is proportional. */
export function instructionsIn(pattern: string): number {
  const expression = compiled.memo(pattern);
  return expression ? expression.programSize() : 0;
}

/** Undefined if the Go expression is invalid or too long. */
export function matchesExpression(pattern: string, text: string): boolean | undefined {
  const expression = pattern.length <= LONGEST_PATTERN && compiled.memo(pattern);
  return expression ? expression.test(text) : undefined;
}

/** Nearly every addon's expression is one of these, which need not be compiled. */
const ANCHORED_PREFIX = /^\^([\w-]+)(?:\.\*)?$/;

/** How KubeBlocks matches a definition's name: by prefix, or by an unanchored Go expression. */
export function matchesName(pattern: string, name: string): boolean {
  const prefix = ANCHORED_PREFIX.exec(pattern)?.[1];
  if (prefix) return name.startsWith(prefix);
  return name.startsWith(pattern) || (isExpression(pattern) && matchesExpression(pattern, name) === true);
}

/** A definition's name without its versions: `redis-sentinel-7-1.0.2` gives `redis-sentinel`. */
export function stemOf(name: string): string {
  return name.replace(/-\d.*/s, '');
}
