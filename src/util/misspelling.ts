// Stricter than `nearest`, which only suggests: `check --fix` acts on this.

const normalised = (word: string) => word.toLowerCase().replace(/[-_ ]/g, '');
const digitsOf = (word: string) => word.replace(/\D/g, '');

/** The letters around `at`. A change at either end of a short word makes another word: rwo and rwx, 1a and 1b. */
function isInsideWord(text: string, at: number): boolean {
  const before = /[a-z]*$/.exec(text.slice(0, at))?.[0].length ?? 0;
  const after = /^[a-z]*/.exec(text.slice(at + 1))?.[0].length ?? 0;
  return (before > 0 && after > 0) || before + after >= 4;
}

/** Whether they differ only by case and hyphens, or by one letter that is missing, extra, wrong or out of order. */
function isSlip(written: string, meant: string): boolean {
  if (Math.abs(written.length - meant.length) > 4 || digitsOf(written) !== digitsOf(meant)) return false;
  if (normalised(written) === normalised(meant)) return true;
  const [a, b] = [written.toLowerCase(), meant.toLowerCase()];
  if (Math.max(a.length, b.length) < 4) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  const sameFrom = (i: number, j: number) => a.slice(at + i) === b.slice(at + j);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && sameFrom(2, 2);
  return sameFrom(1, 0) || sameFrom(0, 1) || isSwap || (sameFrom(1, 1) && isInsideWord(a, at));
}

/** The one candidate that `word` is a slip of the fingers for. `gp2` is none for `gp3`, nor `fast` for `fast-ssd`. */
export function misspelt(word: string, candidates: Iterable<string>): string | undefined {
  const [meant, another] = new Set([...candidates].filter((candidate) => isSlip(word, candidate)));
  return another === undefined ? meant : undefined;
}
