import type { Plan } from '../../kubeblocks/plan.js';
import type { Container, PodSpec } from '../../kubernetes/pod-spec.js';
import { listed, quoted } from '../../text/phrases.js';
import { admissionOf, type AdmittedPod } from '../admitted.js';
import { mayRunElsewhere, runningGroups, type Running } from '../groups.js';
import { perPlan } from '../rule.js';

export type Admitted = Running & AdmittedPod;

export const admittedGroups = perPlan((context): Admitted[] =>
  runningGroups(context.plan).map(({ component, group }) => ({ component, group, ...admissionOf(context)(group) })),
);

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
