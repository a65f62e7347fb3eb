import type { Plan } from '../../kubeblocks/plan.js';
import { admittedPod } from '../../kubernetes/pod-defaults.js';
import type { Container, PodSpec } from '../../kubernetes/pod-spec.js';
import { listed, quoted } from '../../text/phrases.js';
import { mayRunElsewhere, runningGroups, type Running } from '../groups.js';
import { perPlan } from '../rule.js';

export interface Admitted extends Running {
  /** With the defaults that the API server gives it. */
  pod: PodSpec;
}

export const admittedGroups = perPlan(({ plan, state }): Admitted[] => {
  const ranges = state.list('LimitRange', plan.namespace);
  return runningGroups(plan).map(({ component, group }) => {
    const { runtimeClassName } = group.pod;
    const runtimeClass = runtimeClassName ? state.get('RuntimeClass', runtimeClassName) : undefined;
    return { component, group, pod: admittedPod(group.pod, ranges, runtimeClass) };
  });
});

/** The containers whose resources come from the definition, not from the manifest. */
export function helpersOf(pod: PodSpec): Container[] {
  return [...pod.containers.slice(1), ...(pod.initContainers ?? [])];
}

export function containersPhrase(names: string[]): string {
  return `${names.length === 1 ? 'container' : 'containers'} ${listed(names.map(quoted), 'and', 3)}`;
}

/** Whether the engine container's resources may differ from the plan's, since a definition that we lack sets them. */
export function resourcesUnsure({ component, group }: Running, plan: Plan): boolean {
  const { requests, limits } = component.spec.resources ?? {};
  return mayRunElsewhere(plan) || !group.resources || (!component.definition && !requests && !limits);
}
