// Not a filter of the scheduler's: a node pool adds no more nodes than its maximum, whichever zones they go to.
import type { Host } from '../cluster/nodes.js';
import type { Reason } from '../reason.js';
import type { Check, PodFilter } from './filter.js';

const POOL_FULL: Reason = { cause: 'no-matching-node', text: "would exceed the pool's maxNodes" };

export const poolSize: PodFilter = ({ batches }, { nodes }, attach) => {
  if (!nodes.hosts.at(-1)?.pool) return;
  const pods = new Map<Host, number>();
  const added = new Map<Host['pool'], number>();
  const check: Check = {
    reject: (host) =>
      host.pool && !pods.get(host) && (added.get(host.pool) ?? 0) >= host.pool.spare ? POOL_FULL : undefined,
    place(host, change) {
      const before = pods.get(host) ?? 0;
      pods.set(host, before + change);
      if (before === 0 || before + change === 0) added.set(host.pool, (added.get(host.pool) ?? 0) + change);
    },
    trait: (host) => host.pool?.name ?? '',
  };
  for (const batch of batches) attach(batch, check);
};
