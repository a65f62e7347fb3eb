import { childPath } from '../kubernetes/shape.js';
import { quoted } from '../text/phrases.js';
import { planClaims } from './claims.js';
import { MULTI_CLUSTER_ANNOTATION } from './labels.js';
import type { PodGroup } from './plan.js';
import type { Member, Planning } from './planning.js';
import { engineEnv, engineResources, podContainers } from './pod-containers.js';
import { podLabels } from './pod-labels.js';
import { podNamesOf } from './pod-names.js';
import { podScheduling } from './pod-scheduling.js';
import { shardsOf, variantsOf, type Variant } from './variants.js';

function titleOf(member: Member, { shards, template }: Variant): string {
  return [
    template && `instance template ${quoted(template.value.name)}`,
    shards.templateName && `shard template ${quoted(shards.templateName)}`,
    quoted(member.name),
  ]
    .filter(Boolean)
    .join(' of ');
}

function doubtAbout(
  { cluster, release, exists }: Planning,
  member: Member,
  { shards }: Variant,
  releaseSpecific?: boolean,
) {
  if (cluster.metadata.annotations?.[MULTI_CLUSTER_ANNOTATION]) return 'its pods may run in other Kubernetes clusters';
  if (member.spec.classDefRef?.class) return 'its size comes from a class, which kbguard does not read';
  if (releaseSpecific && !release.certain)
    return 'KubeBlocks releases treat its constraints differently, and this one is not certain';
  const unmatched =
    member.sharding?.spec.shardTemplates?.length || (shards.spec.flatInstanceOrdinal && shards.spec.instances?.length);
  return exists && unmatched ? 'kbguard cannot tell which of its running pods belong to which template' : undefined;
}

function resourcePath(member: Member, { shards, template }: Variant): PodGroup['paths']['resource'] {
  return (section, name) => {
    if (member.shortcut) return childPath('spec.resources', name);
    const base = template?.value.resources?.[section]?.[name]
      ? `${template.path}.resources`
      : shards.pathOf('resources');
    return childPath(`${base}.${section}`, name);
  };
}

function planGroup(planning: Planning, member: Member, variant: Variant, earlier: number): PodGroup {
  const { shards, template, replicas } = variant;
  const runtime = member.definition?.spec.runtime;
  const resources = engineResources(member, variant);
  const { sharesHostPorts, ...containers } = podContainers(planning, member, resources);
  const { fields, paths, legacyAffinity, releaseSpecific } = podScheduling(planning, member, variant);
  return {
    id: [shards.templateName, template?.value.name].filter(Boolean).join('/'),
    title: titleOf(member, variant),
    workloads: shards.workloads,
    replicas: replicas.value,
    template: template?.value,
    podNames: (workload) => podNamesOf(variant, `${planning.name}-${workload}`, earlier),
    labels: podLabels(planning, member, variant),
    pod: {
      ...fields,
      ...containers,
      volumes: [...(runtime?.volumes ?? []), ...(shards.spec.volumes ?? []), ...(template?.value.volumes ?? [])],
      runtimeClassName: planning.cluster.spec.runtimeClassName || runtime?.runtimeClassName,
      priorityClassName: runtime?.priorityClassName,
      activeDeadlineSeconds: runtime?.activeDeadlineSeconds,
      resources: runtime?.resources,
    },
    sharesHostPorts,
    resources,
    env: engineEnv(planning, member, variant),
    claims: planClaims(planning, member, variant),
    doubt: doubtAbout(planning, member, variant, releaseSpecific),
    paths: {
      ...paths,
      replicas: replicas.path,
      shards: shards.shardsPath,
      resource: resourcePath(member, variant),
      claims: member.shortcut ? 'spec.storage' : shards.pathOf('volumeClaimTemplates'),
    },
    legacyAffinity,
  };
}

export function planGroups(planning: Planning, member: Member): PodGroup[] {
  const groups: PodGroup[] = [];
  for (const shards of shardsOf(planning, member)) {
    let earlier = 0;
    for (const variant of shards.workloads.length > 0 ? variantsOf(shards) : []) {
      if (variant.replicas.value > 0) groups.push(planGroup(planning, member, variant, earlier));
      earlier += variant.replicas.value;
    }
  }
  return groups;
}
