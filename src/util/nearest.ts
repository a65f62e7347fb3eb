import { distance } from 'fastest-levenshtein';
import { listed } from './phrases.js';

// Longer than any Kubernetes name; it bounds the cost of comparing a hostile one.
const LONGEST_WORD = 256;

function gap(word: string, candidate: string): number {
  return distance(word.slice(0, LONGEST_WORD).toLowerCase(), candidate.slice(0, LONGEST_WORD).toLowerCase());
}

function contains(word: string, candidate: string): boolean {
  const [short, long] = word.length < candidate.length ? [word, candidate] : [candidate, word];
  return short.length >= 3 && long.toLowerCase().includes(short.toLowerCase());
}

/** The distinct candidates, those most like `word` first. */
export function nearestFirst(word: string, candidates: Iterable<string>): string[] {
  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, gap: gap(word, candidate) / (contains(word, candidate) ? 4 : 1) }))
    .sort((a, b) => a.gap - b.gap || (a.candidate < b.candidate ? -1 : 1))
    .map(({ candidate }) => candidate);
}

/** The candidate that `word` was probably meant to be, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const allowed = Math.max(2, Math.floor(word.length / 3));
  const close = [...candidates].filter((candidate) => contains(word, candidate) || gap(word, candidate) <= allowed);
  return nearestFirst(word, close)[0];
}

/** "a, b or c", those most like `word` first. */
export function choicesNear(word: string, candidates: Iterable<string>): string {
  return listed(nearestFirst(word, candidates), 'or', 5);
}
