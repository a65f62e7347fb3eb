import type { Taint } from '../kubernetes/objects/core-kinds.js';
import type { CustomRule } from './custom-rules.js';
import type { Engine } from './engines.js';

export const POLICIES = [
  'scheduling',
  'storage',
  'memory',
  'version',
  'definition',
  'manifest',
  'reference',
  'quota',
  'engine',
  'operation',
  'custom',
] as const;
export type Policy = (typeof POLICIES)[number];

/** From weakest to strongest. */
export const ACTIONS = ['off', 'audit', 'warn', 'deny'] as const;
export type Action = (typeof ACTIONS)[number];

/** Nodes that may not exist yet. */
export interface NodePool {
  name: string;
  labels?: Record<string, string>;
  taints?: Taint[];
  zones?: string[];
  /** Of one node. */
  allocatable: Record<string, string | number>;
  /** The most nodes that the pool may have, existing ones included. */
  maxNodes: number;
}

/** A provisioner's known range of volume sizes. */
export interface SizeRange {
  title: string;
  provisioners: string[];
  /** Only for classes whose parameters have one of these values. */
  parameters?: Record<string, string[]>;
  min?: string;
  max?: string;
  basis?: string;
}

/** Every given matcher must hold. In all of them but labels, `*` stands for any text. */
export interface Selector {
  namespaces?: string[];
  namespaceLabels?: Record<string, string>;
  /** The Cluster's. */
  labels?: Record<string, string>;
}

/** For the Clusters that it selects, these take the place of the configuration's own. */
export interface Override extends Selector {
  mode?: Config['mode'];
  policies?: Partial<Config['policies']>;
  rules?: Config['rules'];
}

export interface Exception extends Selector {
  rules?: string[];
  names?: string[];
  users?: string[];
  reason: string;
  /** A date, which is its last day in UTC, or an RFC 3339 time. */
  expires?: string;
}

/** policies/default.yaml and policies/engines.yaml, with the user's file laid over them. */
export interface Config {
  /** A ceiling for every rule, for a first rollout. */
  mode: Exclude<Action, 'off'>;
  policies: Record<Policy, Action>;
  rules: Record<string, Action>;
  operator: { namespaces: string[]; users: string[] };
  scheduling: {
    autoscaler: 'detect' | 'present' | 'absent';
    /** Taint keys of nodes that are starting, unwell or leaving. */
    transientTaints: string[];
    nodePools: NodePool[];
    searchSteps: number;
  };
  storage: { stuckAfterMinutes: number; sizeRanges: Record<string, SizeRange> };
  engines: Record<string, Engine>;
  customRules: Record<string, CustomRule>;
  /** Later entries win. */
  overrides: Override[];
  exceptions: Exception[];
  skipAnnotation: { allowed: boolean; forbiddenRules: string[] };
  contact?: string;
}
