import type { ClusterState } from '../state/cluster-state.js';
import { nodeTable } from './cluster/nodes.js';
import { HOSTNAME_KEY, ZONE_KEY } from './selectors.js';
import { podIndex } from './cluster/pod-index.js';
import { attachLimits, attachmentIndex, capacityIndex, freeVolumes } from './cluster/volumes.js';

/** Builds the indexes, so that the first review does not pay for them. */
export function warmPlacement(state: ClusterState): void {
  const nodes = state.derive(nodeTable);
  const pods = state.index(podIndex);
  for (const { name } of nodes.nodeInfos) pods.load(name);
  for (const key of [HOSTNAME_KEY, ZONE_KEY]) nodes.topology(key);
  for (const resource of ['cpu', 'memory', 'pods']) nodes.allocatable(resource);
  freeVolumes(state);
  state.derive(attachLimits);
  state.index(attachmentIndex);
  state.index(capacityIndex);
}
