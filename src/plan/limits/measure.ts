import type { Cluster } from '../../kubeblocks/api/cluster.js';
import { exceededCount } from './counts.js';
import { expandedSize } from './expanded-size.js';
import { LIMITS, type ExceededLimit } from './limits.js';
import { exceededList } from './lists.js';

/** A Cluster's expanded size, or the first limit that it passes. */
export function measure(cluster: Cluster): { size: number; exceededLimit?: ExceededLimit } {
  const exceededLimit = exceededList(cluster) ?? exceededCount(cluster);
  if (exceededLimit) return { size: 0, exceededLimit };
  const size = expandedSize(cluster);
  if (size <= LIMITS.expandedValues) return { size };
  const what = 'values (counting what each template and shard inherits)';
  return { size: 0, exceededLimit: { what, path: ['spec'], count: size, limit: LIMITS.expandedValues } };
}
