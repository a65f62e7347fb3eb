// The shape of policies/platforms.yaml.
import type { Taint } from '../kubernetes/objects/core-kinds.js';

/** What a node's labels may tell of its machine. `cpu` is a count, and `memory` is in MiB. */
export type InstancePart = 'type' | 'family' | 'category' | 'generation' | 'size' | 'cpu' | 'memory' | 'arch';

/** Instance types whose names tell their size. */
export interface Series {
  /** A regular expression for the whole name. Its named groups are instance parts. */
  names: string;
  /** Set on the series that together make up all of this category. */
  category?: string;
  gibPerCpu?: number;
  /** The CPUs of each `size`. */
  sizes?: Record<string, number>;
  /** A regular expression for the names that are arm64. The others are then amd64. */
  arm?: string;
  /** Resources that none of them has. */
  lacks?: string[];
}

/** Any one of these, on any node, shows the platform. In a label's value, a taint and a name, `*` stands for any text. */
export interface Signs {
  labels?: Record<string, string>;
  taints?: string[];
  nodeNames?: string[];
  /** What a `providerID` has before `://`. */
  providers?: string[];
}

export interface Platform {
  /** The subject of a sentence. */
  title: string;
  source: string;
  /**
   * What its signs mean. An `autoscaler` adds nodes that kbguard cannot know, and `karpenter` does so unless the node's
   * NodePool can be read. A `virtual` cluster hides its host's nodes and classes. A `cloud` often has an autoscaler.
   */
  role?: 'autoscaler' | 'karpenter' | 'virtual' | 'cloud' | 'none';
  signs?: Signs;
  /** Where its signs are found, a pod that selects such a label gets the toleration. */
  addedTolerations?: Required<Taint>[];

  // The rest holds whether or not its signs are found.

  /** Taint keys that no fix suggests tolerating. */
  reservedTaints?: string[];
  /** Labels that repeat a node's zone. */
  zoneLabels?: string[];
  /** Labels that a NodePool's nodes get without its defining them. */
  poolLabels?: string[];
  instanceLabels?: Partial<Record<InstancePart, string[]>>;
  instanceTypes?: Record<string, Series>;
  /** CSI drivers whose file systems only one node can mount. */
  blockDisks?: string[];
  /** The Kubernetes release that removed each. */
  removedProvisioners?: Record<string, string>;
}

export type Platforms = Record<string, Platform>;

export function wholeName(pattern: string): RegExp {
  return new RegExp(`^(?:${pattern})$`);
}
