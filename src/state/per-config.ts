import type { Config } from '../config/config.js';
import { memo } from '../util/memo.js';
import type { ClusterState, Derivation } from './cluster-state.js';
import type { Kind } from './kinds.js';

/** A view of quiet kinds that also depends on the configuration. It lasts until either changes. */
export function perConfig<View extends object>(
  from: readonly Kind[],
  compute: (state: ClusterState, config: Config) => View,
): (state: ClusterState, config: Config) => View {
  const views: Derivation<WeakMap<Config, View>> = { from, compute: () => new WeakMap() };
  return (state, config) => memo(state.derive(views), config, () => compute(state, config));
}
