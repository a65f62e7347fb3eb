// Whether a node meets requirements on its labels. A node that does not exist yet does if its pool could make it so.
import { REQUIRED, type NodeSelector, type PodSpec, type Requirement } from '../kubernetes/objects/pod-spec.js';
import type { NodeInfo } from './cluster/nodes.js';
import { obstacleIn } from './pools/pool.js';
import { NODE_NAME_FIELD, requirementsOf, satisfies, satisfiesAll } from './selectors.js';

export function meetsAll({ pool, labels }: NodeInfo, requirements: readonly Requirement[]): boolean {
  return pool ? !obstacleIn(pool, labels, requirements) : satisfiesAll(labels, requirements);
}

/** Terms are ORed. An empty term matches no node. Each must hold together with `beside`. */
export function selectsNode({ nodeSelectorTerms = [] }: NodeSelector, node: NodeInfo, beside?: Requirement[]): boolean {
  return nodeSelectorTerms.some(
    ({ matchExpressions = [], matchFields = [] }) =>
      matchExpressions.length + matchFields.length > 0 &&
      meetsAll(node, beside && node.pool ? [...beside, ...matchExpressions] : matchExpressions) &&
      matchFields.every((field) => satisfies(field.key === NODE_NAME_FIELD ? node.name : undefined, field)),
  );
}

/** The ways in which a node's labels can suit a pod: its node selector with each term of its node affinity. */
export function waysToSuit({ nodeSelector, affinity }: Pick<PodSpec, 'nodeSelector' | 'affinity'>): Requirement[][] {
  const labels = requirementsOf({ matchLabels: nodeSelector });
  const terms = affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms;
  return terms?.map(({ matchExpressions = [] }) => [...labels, ...matchExpressions]) ?? [labels];
}
