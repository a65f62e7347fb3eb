// With the default searchSteps, several times what the hardest placement of a real Cluster takes.
import type { Config } from '../config/config.js';
import { nodeTable } from '../placement/cluster/nodes.js';
import { SEARCHES_PER_REVIEW } from '../placement/solver/solver.js';
import { ClusterState } from '../state/cluster-state.js';
import { Budget } from '../util/budget.js';

const BASE_STEPS = 600_000;
const STEPS_PER_NODE = 200;

/** The work that one review may take, its planning included. */
export function reviewBudget(state: ClusterState, { scheduling }: Config): Budget {
  const nodes = state.derive(nodeTable).nodeInfos.length;
  return new Budget(BASE_STEPS + nodes * STEPS_PER_NODE + scheduling.searchSteps * SEARCHES_PER_REVIEW);
}
