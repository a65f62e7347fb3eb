// A proof that pods of two sizes waste too much of each node, whatever the nodes' own sizes are.
import { Budget } from '../../util/budget.js';

/** How many pods ask for each amount of one resource. */
export type Sizes = ReadonlyMap<number, number>;

// The pairs of sizes are tried one by one, so only among the largest few.
const MOST_SIZES = 4;

const podsOfAtLeast = (sizes: Sizes, least: number) =>
  [...sizes].reduce((sum, [size, pods]) => sum + (size >= least ? pods : 0), 0);

/**
 * Counts a small pod as 1 and a large one as `weight`. No node can score more than with its best mix, so if all nodes
 * together score less than the pods do, the pods do not fit.
 */
function scoresTooLittle(
  free: readonly number[],
  sizes: Sizes,
  large: number,
  small: number,
  weight: number,
  budget: Budget,
): boolean {
  const larges = podsOfAtLeast(sizes, large);
  let missing = larges * weight + podsOfAtLeast(sizes, small) - larges;
  for (const room of free) {
    let best = 0;
    for (let taken = 0; taken <= larges && taken * large <= room; taken++) {
      budget.spend(1);
      best = Math.max(best, taken * weight + Math.floor((room - taken * large) / small));
    }
    missing -= best;
    if (missing <= 0 || budget.isSpent) return false;
  }
  return true;
}

/** Whether the pods cannot be packed into nodes with this much free. False means only that this proof fails. */
export function cannotPack(free: readonly number[], sizes: Sizes, budget: Budget): boolean {
  const largest = [...sizes.keys()]
    .filter((size) => size > 0)
    .sort((a, b) => b - a)
    .slice(0, MOST_SIZES);
  return largest.some((large, i) =>
    largest.slice(i + 1).some((small) => {
      const weights = new Set([Math.floor(large / small), Math.ceil(large / small)]);
      return [...weights].some((weight) => scoresTooLittle(free, sizes, large, small, weight, budget));
    }),
  );
}
