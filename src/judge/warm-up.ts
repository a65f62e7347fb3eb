import type { Config } from '../config/config.js';
import { operatorsIn } from '../plan/operator/operators.js';
import { SHARD_INDEXES } from '../plan/pods/shard-names.js';
import { warmPlacement } from '../placement/warm.js';
import { RULE_INDEXES } from '../analysis/indexes.js';
import type { ClusterState } from '../state/cluster-state.js';
import type { Kind } from '../state/kinds.js';

/** Builds the indexes, so that no review has to. */
export function warmUp(state: ClusterState, config: Config): void {
  operatorsIn(state, config);
  warmPlacement(state);
  for (const index of [...SHARD_INDEXES, ...RULE_INDEXES]) state.index<Kind, unknown>(index);
}
