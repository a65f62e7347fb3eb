import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';

const METACHARACTER = /[\\.+*?()|[\]{}^$]/;
// Far longer than any real pattern. Compiling is the one step whose cost RE2 does not bound.
const LONGEST_PATTERN = 512;

/** RE2 is the operator's dialect, and matches in linear time. An invalid pattern matches nothing. */
function compile(pattern: string): (name: string) => boolean {
  try {
    const expression = RE2JS.compile(pattern);
    return (name) => expression.test(name);
  } catch {
    return () => false;
  }
}

const compiled = new LRUCache({ max: 1024, memoMethod: compile });

/** How KubeBlocks matches a definition's name: by prefix, or by an unanchored Go expression. */
export function matchesName(pattern: string, name: string): boolean {
  if (name.startsWith(pattern)) return true;
  if (!METACHARACTER.test(pattern) || pattern.length > LONGEST_PATTERN) return false;
  return compiled.memo(pattern)(name);
}

/** A definition's name without its versions: `redis-sentinel-7-1.0.2` gives `redis-sentinel`. */
export function stemOf(name: string): string {
  return name.replace(/-\d.*/s, '');
}
