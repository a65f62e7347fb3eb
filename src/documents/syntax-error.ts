import { NESTING_DEPTH } from './limits.js';

/** Left-overs of copying and pasting. The parser fails a line or two after them, with a message that misleads. */
const DEBRIS: [RegExp, string][] = [
  [/^```/, 'this is a Markdown code fence. Remove it, and the one at the end.'],
  [/^[^#'"]*\u00a0/, 'this line has a no-break space (U+00A0), which YAML takes for text. Type a plain space.'],
  [/^\s*(?:\/\/|\/\*)/, 'neither JSON nor YAML has comments of this form. Remove it.'],
  [/^\S+, Resource=\w+\s*$/, 'kbcli printed this line above its manifest. Remove it, or kubectl will refuse the file.'],
  [/^(?:<{7}|>{7}) /, 'this is the mark of an unresolved merge conflict.'],
];

/** Why a document broke at a line, and the line to look at. Both count from 0. */
export function syntaxFault(text: string, line: number, reason: string): { message: string; line: number } {
  if (reason.includes('maxDepth'))
    return { message: `values are nested more than ${NESTING_DEPTH} levels deep.`, line };
  const format = /^\s*\{/.test(text) ? 'JSON' : 'YAML';
  const lines = text.split('\n', line + 1);
  for (let at = Math.max(0, line - 2); at <= line; at++) {
    const [, cause] = DEBRIS.find(([pattern]) => pattern.test(lines[at] ?? '')) ?? [];
    if (cause) return { message: `not valid ${format}: ${cause}`, line: at };
  }
  return { message: `not valid ${format}: ${reason}.`, line };
}
