import { RE2JS } from 're2js';
import { BoundedCache } from '../bounded-cache.js';

const METACHARACTER = /[\\.+*?()|[\]{}^$]/;
// Far longer than any real pattern. Compiling is the one step whose cost RE2 does not bound.
const LONGEST_PATTERN = 512;
const compiled = new BoundedCache<RE2JS | null>(1024);

// RE2 is Go's dialect, and it matches in linear time whatever the pattern.
function compile(pattern: string): RE2JS | null {
  try {
    return RE2JS.compile(pattern);
  } catch {
    return null;
  }
}

/** How KubeBlocks matches a definition's name: by prefix, or by an unanchored Go expression. */
export function matchesName(pattern: string, name: string): boolean {
  if (name.startsWith(pattern)) return true;
  if (!METACHARACTER.test(pattern) || pattern.length > LONGEST_PATTERN) return false;
  return compiled.get(pattern, compile)?.matcher(name).find() ?? false;
}

/** A definition's name without its versions: `redis-sentinel-7-1.0.2` gives `redis-sentinel`. */
export function stemOf(name: string): string {
  return name.replace(/-\d.*/s, '');
}
