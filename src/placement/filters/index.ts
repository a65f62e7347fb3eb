import { boundVolumes } from './bound-volumes.js';
import type { NodeFilter, PodFilter } from './filter.js';
import { nodeAffinity } from './node-affinity.js';
import { nodeName } from './node-name.js';
import { nodePorts } from './node-ports.js';
import { nodeResources } from './node-resources.js';
import { nodeUnschedulable } from './node-unschedulable.js';
import { podAffinity } from './pod-affinity.js';
import { existingAntiAffinity, podAntiAffinity } from './pod-anti-affinity.js';
import { poolLaunch } from './pool-launch.js';
import { poolSize } from './pool-size.js';
import { poolSpread } from './pool-spread.js';
import { taintToleration } from './taint-toleration.js';
import { topologySpread } from './topology-spread.js';
import { volumeBinding } from './volume-binding.js';
import { volumeLimits } from './volume-limits.js';

// A node's reason is that of the first filter to reject it. Selection comes before taints, so that a taint is only
// blamed on a node that the pod asks for.
export const NODE_FILTERS: readonly NodeFilter[] = [
  nodeName,
  nodeAffinity,
  boundVolumes,
  nodeUnschedulable,
  taintToleration,
  poolLaunch,
];

export const POD_FILTERS: readonly PodFilter[] = [
  podAntiAffinity,
  existingAntiAffinity,
  nodePorts,
  podAffinity,
  topologySpread,
  nodeResources,
  volumeBinding,
  volumeLimits,
  poolSize,
  poolSpread,
];
