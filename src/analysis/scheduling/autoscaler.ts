import { nodeTable, type NodeInfo } from '../../placement/cluster/nodes.js';
import type { ClusterState, Derivation } from '../../state/cluster-state.js';
import type { Evidence, Facts } from '../facts.js';

const CLUSTER_AUTOSCALER = 'The cluster autoscaler';
const KARPENTER = 'Karpenter';

function signOn({ name, labels, taints }: NodeInfo, state: ClusterState): string | undefined {
  const pool = labels['karpenter.sh/nodepool'] ?? labels['karpenter.sh/provisioner-name'];
  if (pool !== undefined) return state.get('NodePool', pool)?.spec.replicas === undefined ? KARPENTER : undefined;
  if (labels['eks.amazonaws.com/compute-type'] === 'auto') return 'EKS Auto Mode';
  if (name.startsWith('gk3-')) return 'GKE Autopilot';
  return taints.some(({ key }) => key.endsWith('ClusterAutoscaler')) ? CLUSTER_AUTOSCALER : undefined;
}

const detected: Derivation<string | undefined> = {
  from: ['Node', 'NodePool', 'ConfigMap'],
  compute(state) {
    if (state.get('ConfigMap', 'cluster-autoscaler-status', 'kube-system')) return CLUSTER_AUTOSCALER;
    // A NodePool with `replicas` does not grow on demand.
    if (state.list('NodePool').some(({ spec }) => spec.replicas === undefined)) return KARPENTER;
    for (const node of state.derive(nodeTable).nodeInfos) {
      const sign = signOn(node, state);
      if (sign) return sign;
    }
    return undefined;
  },
};

/** What may add nodes of a kind that kbguard cannot know, as the subject of a sentence. */
export function autoscalerOf(facts: Facts & Evidence): string | undefined {
  const { autoscaler, nodePools } = facts.config.scheduling;
  if (nodePools.length > 0 || autoscaler === 'absent') return undefined;
  if (autoscaler === 'present') return 'The autoscaler';
  const unseen = facts.trusts('NodePool', 'ConfigMap') ? undefined : 'An autoscaler that kbguard cannot see';
  return facts.state.derive(detected) ?? unseen;
}
