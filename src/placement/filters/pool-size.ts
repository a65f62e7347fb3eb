// Not a filter of the scheduler's: a node pool adds no more nodes than its maximum, whichever zones they go to.
import type { NodeInfo } from '../cluster/nodes.js';
import type { Reason } from '../reason.js';
import type { Check, PodFilter } from './filter.js';

const POOL_FULL: Reason = { cause: 'no-matching-node', text: "would exceed the pool's maxNodes" };

export const poolSize: PodFilter = ({ batches }, { nodes }, attach) => {
  if (!nodes.nodeInfos.at(-1)?.pool) return;
  const pods = new Map<NodeInfo, number>();
  const added = new Map<NodeInfo['pool'], number>();
  const check: Check = {
    reject: (node) =>
      node.pool && !pods.get(node) && (added.get(node.pool) ?? 0) >= node.pool.spare ? POOL_FULL : undefined,
    place(node, change) {
      const before = pods.get(node) ?? 0;
      pods.set(node, before + change);
      if (before === 0 || before + change === 0) added.set(node.pool, (added.get(node.pool) ?? 0) + change);
    },
    trait: (node) => node.pool?.name ?? '',
  };
  for (const batch of batches) attach(batch, check);
};
