// The scheduling fields that the operator puts on a pod, by release.
import { REQUIRED, type Affinity, type PodAffinityTerm, type Scheduling } from '../kubernetes/pod-spec.js';
import {
  APPS_V1ALPHA1,
  commaSeparated,
  COMPONENT_LABEL,
  HOSTNAME_LABEL,
  INSTANCE_LABEL,
  SHARD_ANTI_AFFINITY_ANNOTATION,
} from './labels.js';
import { fromLegacyAffinity } from './legacy-affinity.js';
import { OWN_SHARD, type PodGroup } from './plan.js';
import type { Member, Planning } from './planning.js';
import { workloadName } from './pod-labels.js';
import { policyOf, type Variant } from './variants.js';

type Paths = Omit<PodGroup['paths'], 'replicas' | 'shards' | 'resource' | 'claims'>;

export interface PodScheduling {
  fields: Scheduling;
  paths: Paths;
  legacyAffinity: boolean;
  /** It has a constraint that only some releases would put there. */
  releaseSpecific?: boolean;
}

function policyPaths(path: string): Paths {
  return {
    nodeSelector: `${path}.nodeSelector`,
    nodeName: `${path}.nodeName`,
    nodeAffinity: `${path}.affinity.nodeAffinity`,
    podAffinity: `${path}.affinity.podAffinity`,
    podAntiAffinity: `${path}.affinity.podAntiAffinity`,
    tolerations: `${path}.tolerations`,
    spread: `${path}.topologySpreadConstraints`,
  };
}

const joined = <T>(a: T[] | undefined, b: T[] | undefined) => (a && b ? [...a, ...b] : (a ?? b));

/** Lists are appended, so a required node term becomes an alternative to the others. */
function mergeAffinity(a: Affinity | undefined, b: Affinity | undefined): Affinity | undefined {
  if (!a || !b) return a ?? b;
  const nodeSelectorTerms = joined(
    a.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms,
    b.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms,
  );
  return {
    nodeAffinity: nodeSelectorTerms && { [REQUIRED]: { nodeSelectorTerms } },
    podAffinity: { [REQUIRED]: joined(a.podAffinity?.[REQUIRED], b.podAffinity?.[REQUIRED]) },
    podAntiAffinity: { [REQUIRED]: joined(a.podAntiAffinity?.[REQUIRED], b.podAntiAffinity?.[REQUIRED]) },
  };
}

function merge(base: Scheduling, extra: Scheduling): Scheduling {
  return {
    schedulerName: base.schedulerName,
    nodeName: extra.nodeName || base.nodeName,
    nodeSelector: extra.nodeSelector ? { ...base.nodeSelector, ...extra.nodeSelector } : base.nodeSelector,
    affinity: mergeAffinity(base.affinity, extra.affinity),
    tolerations: joined(base.tolerations, extra.tolerations),
    topologySpreadConstraints: joined(base.topologySpreadConstraints, extra.topologySpreadConstraints),
  };
}

const ownPods = ({ name }: Planning, member: Member) => ({
  [INSTANCE_LABEL]: name,
  [COMPONENT_LABEL]: workloadName(member),
});

function fromLegacyFields(planning: Planning, member: Member): PodScheduling {
  const { cluster, release } = planning;
  const { spec, path } = member;
  const fallback =
    !release.atLeast(0, 9) && cluster.spec.tenancy ? { podAntiAffinity: '', tenancy: cluster.spec.tenancy } : undefined;
  const affinityPath = spec.affinity || !cluster.spec.affinity ? `${path}.affinity` : 'spec.affinity';
  const ownTolerations = spec.tolerations?.length || !cluster.spec.tolerations?.length;
  return {
    fields: {
      ...fromLegacyAffinity(spec.affinity ?? cluster.spec.affinity ?? fallback, ownPods(planning, member)),
      tolerations: ownTolerations ? spec.tolerations : cluster.spec.tolerations,
      nodeSelector: release.atLeast(0, 9) ? undefined : member.definition?.spec.runtime.nodeSelector,
    },
    paths: {
      nodeSelector: `${affinityPath}.nodeLabels`,
      nodeName: path,
      nodeAffinity: `${affinityPath}.nodeLabels`,
      podAffinity: affinityPath,
      podAntiAffinity: `${affinityPath}.podAntiAffinity`,
      tolerations: ownTolerations ? `${path}.tolerations` : 'spec.tolerations',
      spread: `${affinityPath}.topologyKeys`,
    },
    legacyAffinity: true,
  };
}

function ofComponent(planning: Planning, member: Member, { shards }: Variant): PodScheduling {
  const { cluster, release, settings } = planning;
  const policy = policyOf(planning, shards);
  const hasLegacyFields = [member.spec, cluster.spec].some(({ affinity, tolerations }) => affinity ?? tolerations);
  const isLegacy = !policy && cluster.apiVersion === APPS_V1ALPHA1 && (hasLegacyFields || !release.atLeast(1, 0));
  const own: PodScheduling = isLegacy
    ? fromLegacyFields(planning, member)
    : {
        fields: merge(policy?.value ?? member.definition?.spec.runtime ?? {}, {}),
        paths: policyPaths(policy?.path ?? shards.pathOf('schedulingPolicy')),
        legacyAffinity: false,
      };
  const hasDataPlane = !release.atLeast(1, 0) || (!release.atLeast(1, 0, 2) && Boolean(policy));
  if (!hasDataPlane && release.certain) return own;
  // Tolerations only ever help, so an uncertain release gets them too.
  const fields = merge(own.fields, { tolerations: settings.tolerations, affinity: settings.affinity });
  return { ...own, fields, releaseSpecific: JSON.stringify(settings.affinity ?? {}).includes(REQUIRED) };
}

/** Two ways to keep the pods of each shard apart: an empty component name in a selector, and an annotation. */
function withShardSelectors(planning: Planning, member: Member, scheduling: PodScheduling): PodScheduling {
  const { cluster, release } = planning;
  const { affinity } = scheduling.fields;
  const isOpen = (term: PodAffinityTerm) =>
    release.atLeast(1, 0, 2) && term.labelSelector?.matchLabels?.[COMPONENT_LABEL] === '';
  const filled = (terms: PodAffinityTerm[] = []) =>
    terms.map((term) => {
      const matchLabels = { ...term.labelSelector?.matchLabels, [COMPONENT_LABEL]: OWN_SHARD };
      return isOpen(term) ? { ...term, labelSelector: { ...term.labelSelector, matchLabels } } : term;
    });
  const [together = [], apart = []] = [affinity?.podAffinity?.[REQUIRED], affinity?.podAntiAffinity?.[REQUIRED]];
  const annotated =
    release.atLeast(1, 0) &&
    !apart.some(isOpen) &&
    commaSeparated(cluster.metadata.annotations?.[SHARD_ANTI_AFFINITY_ANNOTATION]).includes(member.name);
  if (!annotated && ![...together, ...apart].some(isOpen)) return scheduling;
  const added = annotated
    ? [{ topologyKey: HOSTNAME_LABEL, labelSelector: { matchLabels: ownPods(planning, member) } }]
    : [];
  const rewritten = {
    ...affinity,
    podAffinity: { [REQUIRED]: filled(together) },
    podAntiAffinity: { [REQUIRED]: [...filled(apart), ...added] },
  };
  return { ...scheduling, fields: { ...scheduling.fields, affinity: rewritten }, releaseSpecific: true };
}

export function podScheduling(planning: Planning, member: Member, variant: Variant): PodScheduling {
  const own = ofComponent(planning, member, variant);
  const base = member.sharding ? withShardSelectors(planning, member, own) : own;
  const policy = variant.template?.value.schedulingPolicy;
  if (!variant.template || !policy) return base;
  const paths = policyPaths(`${variant.template.path}.schedulingPolicy`);
  if (planning.release.atLeast(1, 0)) return { fields: policy, paths, legacyAffinity: false, releaseSpecific: true };
  const given = { ...policy, ...policy.affinity, spread: policy.topologySpreadConstraints };
  const overridden = Object.entries(paths).filter(([field]) => given[field as keyof Paths]);
  return {
    ...base,
    fields: merge(base.fields, policy),
    paths: { ...base.paths, ...Object.fromEntries(overridden) },
    releaseSpecific: true,
  };
}
