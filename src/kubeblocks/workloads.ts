import type { PodSpec } from '../kubernetes/pod-spec.js';
import { OWN_SHARD, type PodGroup } from './plan.js';

function fillIn<T>(value: T, workload: string): T {
  if (value === undefined) return value;
  const text = JSON.stringify(value);
  return text.includes(OWN_SHARD)
    ? (JSON.parse(text.replaceAll(OWN_SHARD, JSON.stringify(workload).slice(1, -1))) as T)
    : value;
}

/** The labels and the spec of a group's pods in one of its workloads. */
export function inWorkload(group: PodGroup, workload: string): { labels: Record<string, string>; pod: PodSpec } {
  const { affinity, topologySpreadConstraints } = group.pod;
  return {
    labels: fillIn(group.labels, workload),
    pod: {
      ...group.pod,
      affinity: fillIn(affinity, workload),
      topologySpreadConstraints: fillIn(topologySpreadConstraints, workload),
    },
  };
}

export function podCount(group: PodGroup): number {
  return group.workloads.length * group.replicas;
}
