// What the planner's steps share.
import type { ClusterState } from '../state/cluster-state.js';
import type { Cluster } from '../kubeblocks/api/cluster.js';
import type { Settings } from './operator/operators.js';
import type { ComponentPlan } from './plan.js';
import type { Release } from '../kubeblocks/releases/release.js';
import type { Unresolved } from './definitions/unresolved.js';

export interface Planning {
  cluster: Cluster;
  name: string;
  namespace: string;
  state: ClusterState;
  release: Release;
  settings: Settings;
  /** The Cluster is already stored. */
  exists: boolean;
  mayRunElsewhere: boolean;
  /** Each step adds what it could not resolve. */
  unresolved: Unresolved[];
}

/** A component whose definition is settled and whose pods are not yet planned. */
export type ResolvedComponent = Omit<ComponentPlan, 'groups' | 'stopped' | 'startsInParallel'> & {
  /** Set in legacy mode. */
  legacy?: { clusterDefName: string; workloadType?: string };
};
