import { LRUCache } from 'lru-cache';
import type { Taint } from '../kubernetes/objects/core-kinds.js';
import { memo } from '../util/memo.js';
import { matchesWildcard } from '../util/wildcard.js';

/** Which taints go away by themselves. */
export interface Ideal {
  /** Tells it from the others, for the keys of views. */
  id: number;
  isTransient(taint: Taint): boolean;
}

const ideals = new WeakMap<readonly string[], Ideal>();
let made = 0;

/** `patterns` are taint keys, in which `*` is any text. */
export function idealOf(patterns: readonly string[]): Ideal {
  let ideal = ideals.get(patterns);
  if (!ideal) {
    const answers = new LRUCache<string, boolean>({ max: 256 });
    const matches = (key: string) => patterns.some((pattern) => matchesWildcard(pattern, key));
    ideals.set(patterns, (ideal = { id: made++, isTransient: ({ key }) => memo(answers, key, matches) }));
  }
  return ideal;
}
