// What the planner's steps share.
import type { ClusterState } from '../state/cluster-state.js';
import type { Cluster } from './cluster.js';
import type { Settings } from './operators.js';
import type { ComponentPlan } from './plan.js';
import type { Release } from './release.js';
import type { Unresolved } from './unresolved.js';

export interface Planning {
  cluster: Cluster;
  name: string;
  namespace: string;
  state: ClusterState;
  release: Release;
  settings: Settings;
  /** The Cluster is already stored. */
  exists: boolean;
  /** Each step adds what it could not resolve. */
  unresolved: Unresolved[];
}

/** A component whose definition is settled and whose pods are not yet planned. */
export type Member = Omit<ComponentPlan, 'groups' | 'stopped' | 'startsInParallel'> & {
  /** Set in legacy mode. */
  legacy?: { clusterDefName: string; workloadType?: string };
  /** It comes from v1alpha1's cluster-level `replicas`, `resources` and `storage`. */
  shortcut?: boolean;
};
