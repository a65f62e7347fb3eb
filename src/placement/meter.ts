import { Budget } from '../util/budget.js';
import { memo } from '../util/memo.js';
import { NodeTable } from './cluster/nodes.js';

/** Charges one review for the work of setting its placement problems up. */
export class Meter {
  readonly #views = new Map<NodeTable, Map<string, object>>();

  constructor(readonly budget: Budget) {}

  /**
   * One of the table's views. A review pays for it once, whether or not an earlier one left it in the cache, so that no
   * verdict depends on what was asked before.
   */
  view<View extends object>(nodes: NodeTable, id: string, steps: number, make: () => View): View {
    const views = memo(this.#views, nodes, () => new Map());
    return memo(views, id, () => {
      this.budget.charge(steps);
      return nodes.view(id, make);
    }) as View;
  }
}

/** What it costs to hold a part of a pod, given as JSON text, against every node. */
export function stepsOnAll({ nodeInfos }: NodeTable, text: string): number {
  return nodeInfos.length * (2 + Math.floor(text.length / 64));
}
