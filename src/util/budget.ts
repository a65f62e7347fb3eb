/** Thrown by `charge`. The judge notes the running rule as skipped. */
export class OverBudget extends Error {}

/**
 * Work is bounded in steps, never in time, so that a verdict does not depend on the machine. A step is about the cost
 * of trying one pod on one node.
 */
export class Budget {
  #used = 0;

  constructor(
    private readonly steps: number,
    private readonly parent?: Budget,
  ) {}

  get used(): number {
    return this.#used;
  }

  get #left(): number {
    return Math.min(this.steps - this.#used, this.parent ? this.parent.#left : Infinity);
  }

  get isSpent(): boolean {
    return this.#left < 0;
  }

  /** For work that asks `isSpent` and stops by itself. */
  spend(steps: number): void {
    this.#used += steps;
    this.parent?.spend(steps);
  }

  /** For work that is of no use unless it is done whole. Call it first. Work that is refused takes only what was left. */
  charge(steps: number): void {
    this.spend(Math.min(steps, Math.max(0, this.#left + 1)));
    if (this.isSpent) throw new OverBudget();
  }

  /** The result of work that charges, or nothing if the steps ran out before it was done. */
  attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof OverBudget) return undefined;
      throw error;
    }
  }
}
