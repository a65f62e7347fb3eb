import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './programs.js';

export const pageOf = (name) => readFileSync(join(ROOT, 'docs', name), 'utf8');

/** The text of each fenced block of one language on a page of docs/. */
export function blocksOf(name, language) {
  return [...pageOf(name).matchAll(/^```(\w+)\n([\s\S]*?)^```/gm)].flatMap(([, kind, text]) =>
    kind === language ? text : [],
  );
}
