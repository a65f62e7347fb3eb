// A group's pod once the API server has defaulted it, which is what the scheduler and a quota both see.
import { admittedPod, podTotal, type Amounts } from '../kubernetes/objects/pod-defaults.js';
import type { PodSpec } from '../kubernetes/objects/pod-spec.js';
import type { PodGroup } from '../plan/plan.js';
import { memo } from '../util/memo.js';
import { perPlan, type Facts } from './facts.js';

export interface AdmittedPod {
  pod: PodSpec;
  requests: Amounts;
}

export const admissionOf = perPlan(({ plan, state }: Facts) => {
  const ranges = state.list('LimitRange', plan.namespace);
  const known = new Map<PodGroup, AdmittedPod>();
  return (group: PodGroup): AdmittedPod =>
    memo(known, group, () => {
      const { runtimeClassName } = group.pod;
      const runtimeClass = runtimeClassName ? state.get('RuntimeClass', runtimeClassName) : undefined;
      const pod = admittedPod(group.pod, ranges, runtimeClass);
      return { pod, requests: podTotal(pod, 'requests') };
    });
});
