import { createRequire } from 'node:module';
import type { RE2JS } from 're2js';
import { BoundedCache } from '../bounded-cache.js';

const METACHARACTER = /[\\.+*?()|[\]{}^$]/;
// Far longer than any real pattern. Compiling is the one step whose cost RE2 does not bound.
const LONGEST_PATTERN = 512;
/** Syntax that reads the same in Go and in JavaScript, with no group repeated. */
const PLAIN = /^(?:(?:[\w.-]|\\[dw.]|\[\^?(?:[\w.-]|\\[dw.])+\])[+*?]?|\((?:\?:)?|\)\??|[|^$])*$/;
const MOST_BACKTRACKING = 1e7;

type Matcher = (name: string) => boolean;

/** RE2 is Go's dialect, and matches in linear time whatever the pattern. It is slow to load, and seldom needed. */
function withRe2(pattern: string): Matcher {
  const re2 = createRequire(import.meta.url)('re2js') as { RE2JS: typeof RE2JS };
  try {
    const expression = re2.RE2JS.compile(pattern);
    return (name) => expression.matcher(name).find();
  } catch {
    return () => false;
  }
}

/** JavaScript's own engine, for the names on which it cannot backtrack for long. */
function compile(pattern: string): Matcher {
  let expression: RegExp;
  try {
    if (!PLAIN.test(pattern)) return withRe2(pattern);
    expression = new RegExp(pattern);
  } catch {
    return withRe2(pattern);
  }
  // Each repeat can end, and an unanchored match can start, anywhere in the name. Each choice doubles the work.
  const repeats = pattern.split(/[+*]/).length - (pattern.startsWith('^') && !pattern.includes('|') ? 1 : 0);
  const choices = 2 ** (pattern.split(/\?(?!:)|\|/).length - 1);
  let linear: Matcher | undefined;
  return (name) =>
    name.length ** repeats * choices <= MOST_BACKTRACKING ? expression.test(name) : (linear ??= withRe2(pattern))(name);
}

const compiled = new BoundedCache<Matcher>(1024);

/** Whether a name lacks the letters that an anchored pattern must start with. */
function startsOtherwise(pattern: string, name: string): boolean {
  const start = pattern.includes('|') ? undefined : /^\^([\w-]*)[\w-]/.exec(pattern)?.[1];
  return start !== undefined && !name.startsWith(start);
}

/** How KubeBlocks matches a definition's name: by prefix, or by an unanchored Go expression. */
export function matchesName(pattern: string, name: string): boolean {
  if (name.startsWith(pattern)) return true;
  if (!METACHARACTER.test(pattern) || pattern.length > LONGEST_PATTERN || startsOtherwise(pattern, name)) return false;
  return compiled.get(pattern, compile)(name);
}

/** A definition's name without its versions: `redis-sentinel-7-1.0.2` gives `redis-sentinel`. */
export function stemOf(name: string): string {
  return name.replace(/-\d.*/s, '');
}
