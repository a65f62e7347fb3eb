import type { Taint } from '../kubernetes/objects/core-kinds.js';

/** What keeps pods off nodes. */
export const CAUSES = [
  'anti-affinity',
  'host-ports',
  'affinity',
  'spread',
  'volumes',
  'resources',
  'no-matching-node',
] as const;
export type Cause = (typeof CAUSES)[number];

/** Why a node does not take a pod. */
export interface Reason {
  cause: Cause;
  /** Follows a count of nodes, with the verb in the plural: "have insufficient cpu". */
  text: string;
  /** For a pool's node: what about the pool stands in the way. */
  detail?: string;
  /** The pool's maximum or limits do. */
  limit?: boolean;
  /** It may pass by itself, as a cordon or another owner's pod does. */
  passing?: boolean;
  /** All that the pod does not tolerate. */
  taints?: Taint[];
  /** Those that are short. */
  resources?: string[];
  topologyKey?: string;
  /** The node lacks `topologyKey`. */
  unlabelled?: boolean;
  /** The pod's field that rules the node out, where the cause alone does not tell. */
  field?: 'nodeName' | 'nodeSelector' | 'nodeAffinity' | 'hostname' | 'boundVolume' | 'volumes';
}

/** The pod does not ask for such a node. */
export function isUnselected({ field }: Reason): boolean {
  return field === 'nodeName' || field === 'nodeSelector' || field === 'nodeAffinity';
}
