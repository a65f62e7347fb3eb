import type { Config } from '../config/config.js';
import { operatorsIn } from '../kubeblocks/operators.js';
import { SHARD_INDEXES } from '../kubeblocks/shard-names.js';
import { warmPlacement } from '../placement/warm.js';
import { RULE_INDEXES } from '../rules/indexes.js';
import type { ClusterState } from '../state/cluster-state.js';
import type { Kind } from '../state/kinds.js';

/** Builds the indexes, so that no review has to. */
export function warmUp(state: ClusterState, config: Config): void {
  operatorsIn(state, config);
  warmPlacement(state);
  for (const index of [...SHARD_INDEXES, ...RULE_INDEXES]) state.index<Kind, unknown>(index);
}
