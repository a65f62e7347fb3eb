// What a finding may give away about other namespaces.
import type { Config } from '../config/config.js';
import { REQUIRED, type PodAffinityTerm, type PodSpec } from '../kubernetes/objects/pod-spec.js';
import type { Facts } from './facts.js';

/** Whether no finding may depend on what is in the namespace `other`. */
export function isHidden(
  { config, namespace }: { config: Config; namespace: string },
  other: string | undefined,
): boolean {
  return !config.tenants.seeOtherNamespaces && other !== namespace;
}

/** A pod's constraints without the terms that look into hidden namespaces. Leaving one out can only admit. */
export function visibleConstraints<Pod extends Pick<PodSpec, 'affinity'>>(
  pod: Pod,
  { config, plan: { namespace } }: Facts,
): Pod {
  const { affinity } = pod;
  if (!affinity || config.tenants.seeOtherNamespaces) return pod;
  const staysHome = ({ namespaces = [], namespaceSelector }: PodAffinityTerm) =>
    !namespaceSelector && namespaces.every((each) => each === namespace);
  // To keep apart from fewer pods can only admit, so a term that takes in this namespace is narrowed to it.
  const atHome = ({ namespaces = [], namespaceSelector, ...term }: PodAffinityTerm): PodAffinityTerm[] => {
    if (namespaces.includes(namespace) || (namespaces.length === 0 && !namespaceSelector)) return [term];
    if (!namespaceSelector) return [];
    const { matchExpressions = [] } = namespaceSelector;
    const own = { key: 'kubernetes.io/metadata.name', operator: 'In', values: [namespace] };
    return [{ ...term, namespaceSelector: { ...namespaceSelector, matchExpressions: [...matchExpressions, own] } }];
  };
  const together = affinity.podAffinity?.[REQUIRED];
  return {
    ...pod,
    affinity: {
      ...affinity,
      // A pod counts only if it meets all of these terms, so they stay or go together.
      podAffinity: together?.every(staysHome) ? affinity.podAffinity : undefined,
      podAntiAffinity: { [REQUIRED]: affinity.podAntiAffinity?.[REQUIRED]?.flatMap(atHome) },
    },
  };
}
