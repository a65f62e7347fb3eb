import { COMPONENT_LABEL, INSTANCE_LABEL, MANAGED_BY_LABEL, SHARDING_LABEL, WORKLOAD_TYPE_LABEL } from './labels.js';
import { OWN_SHARD } from './plan.js';
import type { Member, Planning } from './planning.js';
import type { Variant } from './variants.js';

const RESERVED = /^(app\.kubernetes\.io|([\w-]+\.)?kubeblocks\.io)\//;

/** The value of a member's component label. */
export function workloadName(member: Member): string {
  return member.sharding ? OWN_SHARD : member.name;
}

export function podLabels(
  { cluster, name, release }: Planning,
  member: Member,
  variant: Variant,
): Record<string, string> {
  const labels: Record<string, string> = {};
  const set = (key: string, value: string | undefined) => {
    if (value !== undefined) labels[key] = value;
  };
  if (release.line === '0.9') {
    for (const [key, value] of Object.entries(cluster.metadata.labels ?? {})) if (!RESERVED.test(key)) set(key, value);
  }
  if (release.atLeast(0, 9)) Object.assign(labels, member.definition?.spec.labels);
  Object.assign(labels, variant.shards.spec.labels, variant.template?.value.labels);

  set(INSTANCE_LABEL, name);
  set(MANAGED_BY_LABEL, 'kubeblocks');
  set(COMPONENT_LABEL, workloadName(member));
  set('app.kubernetes.io/component', member.definition?.metadata.name ?? member.spec.componentDefRef);
  set('app.kubernetes.io/name', member.legacy?.clusterDefName);
  if (!release.atLeast(0, 8)) set(WORKLOAD_TYPE_LABEL, member.legacy?.workloadType ?? 'Stateful');
  if (release.atLeast(0, 9)) {
    set(SHARDING_LABEL, member.sharding && member.name);
    set('workloads.kubeblocks.io/instance', `${name}-${workloadName(member)}`);
    set('workloads.kubeblocks.io/managed-by', 'InstanceSet');
  }
  if (release.atLeast(1, 0)) {
    set('apps.kubeblocks.io/service-version', member.serviceVersion);
    set('apps.kubeblocks.io/release-phase', 'stable');
  }
  return labels;
}
