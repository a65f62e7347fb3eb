// The largest Cluster that kbguard plans. The limits bound a review's time and memory, and are far above real use.
import type { FieldPath } from '../../kubernetes/objects/field-path.js';

export const LIMITS = {
  /** Components, shardings and shard templates together. The CRD allows 128 of each of the first two. */
  components: 512,
  /** KubeBlocks' own maximum. */
  replicas: 16_384,
  /** The CRD's maximum. */
  shards: 2048,
  pods: 20_000,
  /** Of all pods together. */
  volumes: 60_000,
  /** Instance templates, in the whole Cluster. */
  templates: 1024,
  /** Claim templates of one component, with those of its instance templates. */
  claims: 256,
  /**
   * Values, once each component, template and shard has its own copy of what it inherits. This is what bounds any
   * list multiplied by another.
   */
  expandedValues: 100_000,
  /** Each of these is held against every node or every definition, so they are counted across the Cluster. */
  topologyKeys: 16,
  resourceNames: 16,
  expressions: 16,
  /** The CRD's maximum for a reference to a definition. */
  expressionLength: 64,
  /** Of a compiled expression. Those of the addons have under 100, but a short one such as `a{999}` has many. */
  instructions: 300,
};

/** The entries of any list or mapping that the next table does not name. */
export const MOST_ENTRIES = 256;

export const MOST_ENTRIES_IN: ReadonlyMap<string, number> = new Map([
  ['componentSpecs', LIMITS.components],
  ['shardings', LIMITS.components],
  ['shardingSpecs', LIMITS.components],
  ['shardTemplates', LIMITS.components],
  ['instances', LIMITS.templates],
  ['env', 1024],
  // Of a selector, which may list nodes by name.
  ['values', 1024],
  ['offlineInstances', LIMITS.replicas],
  ['discrete', LIMITS.replicas],
  ['offline', LIMITS.shards],
  ['shardIDs', LIMITS.shards],
  ['requiredDuringSchedulingIgnoredDuringExecution', 32],
  ['topologySpreadConstraints', 32],
  // Of an OpsRequest.
  ['newInstances', LIMITS.templates],
  ['onlineInstancesToOffline', LIMITS.replicas],
  ['offlineInstancesToOnline', LIMITS.replicas],
  ['parameters', 1024],
]);

export interface ExceededLimit {
  what: string;
  path: FieldPath;
  count: number;
  limit: number;
}
