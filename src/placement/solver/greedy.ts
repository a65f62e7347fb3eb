import type { Host } from '../cluster/nodes.js';
import { rejection, type Board } from './board.js';
import type { Budget } from './budget.js';

/** After a pod is placed, the next tries the following node (`spread`) or the same one (`pack`) first. */
export type Manner = 'spread' | 'pack';

function firstFrom(hosts: readonly Host[], index: number): number {
  let [low, high] = [0, hosts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((hosts[middle]?.index ?? index) < index) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Puts each pod on the next node that takes it, and never goes back. Only the nodes that it needs are looked at. */
export function placeGreedily(board: Board, manner: Manner, budget: Budget): void {
  const stride = manner === 'spread' ? 1 : 0;
  let cursor = 0;
  let { rows } = board;
  while (rows.length > 0) {
    const before = board.unplaced;
    for (const row of rows) {
      const { hosts } = row;
      let position = firstFrom(hosts, cursor);
      for (let misses = 0; row.left > 0 && misses < hosts.length && !budget.isSpent;) {
        const host = hosts[position % hosts.length] as Host;
        budget.spend(1);
        if (rejection(row, host)) {
          misses++;
          position++;
        } else {
          board.play({ row, host });
          misses = 0;
          position += stride;
          cursor = host.index + stride;
        }
      }
    }
    if (board.unplaced === before) return;
    // The pods placed since may have opened a node for those that wait on others.
    rows = rows.filter(({ left, checks }) => left > 0 && checks.some((check) => check.relents && check.interleaves));
  }
}
