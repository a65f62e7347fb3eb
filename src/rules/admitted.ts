// A group's pod once the API server has defaulted it, which is what the scheduler and a quota both see.
import type { PodGroup } from '../kubeblocks/plan.js';
import { admittedPod, podTotal, type Amounts } from '../kubernetes/pod-defaults.js';
import type { PodSpec } from '../kubernetes/pod-spec.js';
import { memo } from '../placement/memo.js';
import { perPlan, type RuleContext } from './rule.js';

export interface AdmittedPod {
  pod: PodSpec;
  requests: Amounts;
}

export const admissionOf = perPlan(({ plan, state }: Pick<RuleContext, 'plan' | 'state'>) => {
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
