import type { NodeInfo } from './cluster/nodes.js';
import { memo } from '../util/memo.js';
import type { Pool } from './pools/pool.js';
import type { Reason } from './reason.js';

export interface Tally {
  reason: Reason;
  nodes: number;
}

/** Rejected nodes, by reason. */
export class ReasonCounts {
  /** Nodes that do not exist yet are not counted: each pool has one reason. */
  readonly pools = new Map<Pool, Reason>();
  readonly #tallies = new Map<string, Tally>();
  #last: Tally | undefined;

  add(node: NodeInfo, reason: Reason): void {
    if (node.pool) return void this.pools.set(node.pool, reason);
    if (this.#last?.reason !== reason) this.#last = tallyFor(this.#tallies, reason);
    this.#last.nodes++;
  }

  /** These and the others' together, the largest first. */
  tallies(...others: ReasonCounts[]): Tally[] {
    const merged = new Map<string, Tally>();
    for (const counts of [this, ...others]) {
      for (const { reason, nodes } of counts.#tallies.values()) tallyFor(merged, reason).nodes += nodes;
    }
    return [...merged.values()].sort((a, b) => b.nodes - a.nodes || (a.reason.text < b.reason.text ? -1 : 1));
  }
}

function tallyFor(tallies: Map<string, Tally>, reason: Reason): Tally {
  const tally = memo(tallies, reason.text, () => ({ reason, nodes: 0 }));
  if (reason.passing) tally.reason = reason;
  return tally;
}
