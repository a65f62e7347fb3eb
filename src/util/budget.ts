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

  get isSpent(): boolean {
    return this.#used > this.steps || (this.parent?.isSpent ?? false);
  }

  /** For work that asks `isSpent` and stops by itself. */
  spend(steps: number): void {
    this.#used += steps;
    this.parent?.spend(steps);
  }

  /** For work that is of no use unless it is done whole. Call it first. */
  charge(steps: number): void {
    this.spend(steps);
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
