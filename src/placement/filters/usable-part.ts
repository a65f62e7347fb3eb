// Real nodes differ by a few millicores or kibibytes. They are still alike for pods that cannot use the difference.
import { Budget } from '../../util/budget.js';
import { memo } from '../../util/memo.js';

const MOST_SUMS = 1000;

/** Every total up to `most` that some of the pods add up to, in ascending order. Nothing if there are too many. */
function sumsOf(asked: ReadonlyMap<number, number>, most: number, budget: Budget): number[] | undefined {
  const sums = new Set([0]);
  for (const [amount, pods] of asked) {
    for (const base of [...sums]) {
      for (let taken = 1; taken <= pods && base + taken * amount <= most; taken++) {
        budget.spend(1);
        if (sums.add(base + taken * amount).size > MOST_SUMS || budget.isSpent) return undefined;
      }
    }
  }
  return [...sums].sort((a, b) => a - b);
}

/**
 * Rounds what is free on a node down to the most that the pods could take of it. `asked` gives the number of pods for
 * each amount, and no node has more than `most`.
 */
export function usablePart(asked: ReadonlyMap<number, number>, most: number, budget: Budget): (free: number) => number {
  const total = [...asked].reduce((sum, [amount, pods]) => sum + amount * pods, 0);
  const sums = sumsOf(asked, most, budget);
  if (!sums) return (free) => Math.min(free, total);
  const rounded = new Map<number, number>();
  return (free) => memo(rounded, free, () => sums.findLast((sum) => sum <= free) ?? 0);
}
