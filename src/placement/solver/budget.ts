/** Work is bounded in steps, never in time, so that a verdict does not depend on the machine. A step tries one node. */
export class Budget {
  constructor(
    private left: number,
    private readonly parent?: Budget,
  ) {}

  get isSpent(): boolean {
    return this.left < 0 || (this.parent?.isSpent ?? false);
  }

  spend(steps: number): void {
    this.left -= steps;
    this.parent?.spend(steps);
  }
}
