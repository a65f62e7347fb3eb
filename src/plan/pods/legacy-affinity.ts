import type { PodAffinityTerm, Scheduling } from '../../kubernetes/objects/pod-spec.js';
import type { LegacyAffinity } from '../../kubeblocks/api/cluster.js';
import { HOSTNAME_LABEL, WORKLOAD_TYPE_LABEL } from '../../kubeblocks/api/labels.js';

const DEDICATED_NODE: PodAffinityTerm = {
  topologyKey: HOSTNAME_LABEL,
  labelSelector: {
    matchExpressions: [
      { key: WORKLOAD_TYPE_LABEL, operator: 'In', values: ['Stateless', 'Stateful', 'Consensus', 'Replication'] },
    ],
  },
};

/** The hard constraints that v1alpha1's `affinity` stands for. `matchLabels` selects the component's own pods. */
export function fromLegacyAffinity(
  affinity: LegacyAffinity | undefined,
  matchLabels: Record<string, string>,
): Scheduling {
  if (!affinity) return {};
  const keys = affinity.podAntiAffinity === 'Required' ? (affinity.topologyKeys ?? []) : [];
  const terms: PodAffinityTerm[] = keys.map((topologyKey) => ({ topologyKey, labelSelector: { matchLabels } }));
  const matchExpressions = Object.entries(affinity.nodeLabels ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: value.split(','),
  }));
  const apart = affinity.tenancy === 'DedicatedNode' ? [...terms, DEDICATED_NODE] : terms;
  return {
    affinity: {
      ...(matchExpressions.length > 0 && {
        nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] } },
      }),
      ...(apart.length > 0 && { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } }),
    },
    topologySpreadConstraints: terms.map((term) => ({ ...term, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' })),
  };
}
