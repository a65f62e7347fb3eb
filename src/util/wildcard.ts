import { LRUCache } from 'lru-cache';
import wildcardMatch from 'wildcard-match';

const compiled = new LRUCache<string, (text: string) => boolean>({
  max: 1024,
  memoMethod: (pattern) => wildcardMatch(pattern.replace(/[?\\]/g, '\\$&'), { separator: false }),
});

/** Whether `text` fits a pattern in which `*` stands for any run of characters, and nothing else is special. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return pattern.includes('*') ? compiled.memo(pattern)(text) : pattern === text;
}
