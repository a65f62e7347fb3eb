// A group's pod once the API server has defaulted it, which is what the scheduler and a quota both see.
import { LRUCache } from 'lru-cache';
import type { LimitRange } from '../kubernetes/objects/core-kinds.js';
import { admittedPod, podTotal, type Amounts } from '../kubernetes/objects/pod-defaults.js';
import type { PodSpec } from '../kubernetes/objects/pod-spec.js';
import type { Plan, PodGroup } from '../plan/plan.js';
import type { ClusterState, Derivation } from '../state/cluster-state.js';
import { memo } from '../util/memo.js';
import { perPlan } from './facts.js';

export interface AdmittedPod {
  pod: PodSpec;
  requests: Amounts;
}

/** By namespace. A list stays the same object until a LimitRange changes, so what is derived from it is kept. */
const limitRanges: Derivation<LRUCache<string, LimitRange[]>> = {
  from: ['LimitRange'],
  compute: (state) => new LRUCache({ max: 1024, memoMethod: (namespace) => state.list('LimitRange', namespace) }),
};

export function admitterOf(plan: Plan, state: ClusterState): (group: PodGroup) => AdmittedPod {
  const ranges = state.derive(limitRanges).memo(plan.namespace);
  const known = new Map<PodGroup, AdmittedPod>();
  return (group) =>
    memo(known, group, () => {
      const { runtimeClassName } = group.pod;
      const runtimeClass = runtimeClassName ? state.get('RuntimeClass', runtimeClassName) : undefined;
      const pod = admittedPod(group.pod, ranges, runtimeClass);
      return { pod, requests: podTotal(pod, 'requests') };
    });
}

export const admissionOf = perPlan(({ plan, state }) => admitterOf(plan, state));
