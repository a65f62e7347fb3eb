// Ways to walk a plan that the memory, engine, storage, quota and reference policies share.
import { MULTI_CLUSTER_ANNOTATION } from '../kubeblocks/labels.js';
import type { ComponentPlan, Plan, PodGroup } from '../kubeblocks/plan.js';
import type { Finding } from './rule.js';

export interface Running {
  component: ComponentPlan;
  group: PodGroup;
}

/** The groups that have pods. */
export function runningGroups(plan: Plan): Running[] {
  const running: Running[] = [];
  for (const component of plan.components) {
    if (!component.stopped) for (const group of component.groups) running.push({ component, group });
  }
  return running;
}

/** The key and path of a finding about one field. Templates that inherit the field share the component's key. */
export function about({ component, group }: Running, path: string, detail = '') {
  const owner = /\.(instances|shardTemplates)\[/.test(path) ? group.id : '';
  return { component: component.name, subject: `${owner}:${detail}`, path };
}

/** One finding for each key: the worst, or else the first. */
export function distinct(findings: Iterable<Finding>): Finding[] {
  const all = [...findings];
  if (all.length < 2) return all;
  const byKey = new Map<string, Finding>();
  for (const finding of all) {
    const key = `${finding.component}/${finding.subject}`;
    const kept = byKey.get(key);
    if (!kept || (finding.excess ?? 0) > (kept.excess ?? 0)) byKey.set(key, finding);
  }
  return [...byKey.values()];
}

/** The pods of the workload that `group` is part of: its own and those of the other instance templates. */
export function membersOf(groups: PodGroup[], group = groups[0]): number {
  const workload = group?.workloads[0] ?? '';
  return groups.reduce((sum, other) => sum + (other.workloads.includes(workload) ? other.replicas : 0), 0);
}

/** The field that sets that number. */
export function replicasPath({ component, group }: Running): string {
  return group.template ? `${component.path}.replicas` : group.paths.replicas;
}

/** The same component's groups in the stored Cluster. */
export function groupsBefore(previous: Plan | undefined, { name }: ComponentPlan): PodGroup[] {
  return previous?.components.find((component) => component.name === name)?.groups ?? [];
}

/** Whether the stored Cluster has come up, so that what goes wrong only at a first start is behind it. */
export function hasStarted(previous: Plan | undefined): boolean {
  return ['Running', 'Updating', 'Stopping', 'Stopped'].includes(previous?.cluster.status?.phase ?? '');
}

/** Its pods may be made in other Kubernetes clusters, whose classes and quotas we cannot see. */
export function mayRunElsewhere(plan: Plan): boolean {
  return Boolean(plan.cluster.metadata.annotations?.[MULTI_CLUSTER_ANNOTATION]);
}
