// The plan is what the operator would create for a Cluster. Every `path` names the manifest field behind a value.
import type { ClaimSpec, ServiceSpec, StorageClass } from '../kubernetes/objects.js';
import type { PodSpec, Resources } from '../kubernetes/pod-spec.js';
import type { Conversion, DroppedField } from './api-versions.js';
import type { Cluster, ComponentSpec, InstanceTemplate, Sharding } from './cluster.js';
import type { ClusterDefinition, ComponentDefinition, ShardingDefinition } from './definitions.js';
import type { Excess } from './limits.js';
import type { Release, Version } from './release.js';
import type { Unresolved } from './unresolved.js';

/**
 * Stands for the component's name inside a PodGroup's labels and selectors when each shard has its own.
 * `inWorkload` fills it in. No real label value can hold these characters.
 */
export const OWN_SHARD = '<shard>';

export interface Plan {
  /** As the operator would see it: without the fields that the API server drops. */
  cluster: Cluster;
  /** As the user wrote it. */
  written: Cluster;
  /** With `generateName`, a stand-in of the generated name's length. */
  name: string;
  namespace: string;
  /** The release that owns this Cluster. */
  release: Release;
  /** Whether the operator's ConfigMap was read. If not, the chart's most lenient defaults were assumed. */
  settingsKnown: boolean;
  /** Whether the operator creates ServiceAccounts at all. */
  managesAccounts: boolean;
  /** Whether the operator was told to take objects that are marked for another API version. */
  takesOtherApiVersions: boolean;
  /** The version of each operator that runs. */
  installed: Version[];
  conversion: Conversion;
  /** The fields of `written` that the operator will not see, or may not when conversion is unknown. */
  dropped: DroppedField[];
  /** A limit that the Cluster passes. Nothing is planned then. */
  excess?: Excess;
  mode: 'legacy' | 'direct' | 'topology';
  /** `clusterDef` or `clusterDefinitionRef`. */
  clusterDefName?: string;
  clusterDefinition?: ClusterDefinition;
  components: ComponentPlan[];
  /** Every Service that the operator would create. */
  services: ServicePlan[];
  /** What the operator could not resolve, or kbguard could not look up. */
  unresolved: Unresolved[];
}

/** A component, or a whole sharding. */
export interface ComponentPlan {
  name: string;
  /** `spec.componentSpecs[0]`, `spec.shardings[0].template`, or `spec` for one that the manifest does not list. */
  path: string;
  spec: ComponentSpec;
  /** Added with no replicas because the topology has it and the manifest does not. */
  implied: boolean;
  sharding?: { spec: Sharding; path: string; definition?: ShardingDefinition };
  /** The `componentDef` that was asked for, by the manifest, the topology or the ShardingDefinition. */
  definitionPattern?: string;
  /** Every definition that the pattern could mean. */
  candidates: ComponentDefinition[];
  /**
   * The one that the operator picks; absent when that is unknown or fails. In legacy mode it is made from the
   * ClusterDefinition's entry and the ClusterVersion, and named after the entry.
   */
  definition?: ComponentDefinition;
  /** Resolved if possible, else as written. */
  serviceVersion?: string;
  /** `stop: true` holds, so there are no pods. Its groups still give the replicas as written. */
  stopped: boolean;
  /** Whether all pods are created at once, or each waits for the last to be ready. Absent without a definition. */
  startsInParallel?: boolean;
  /** Only groups with at least one pod. */
  groups: PodGroup[];
}

/** Pods that are alike: a component's, an instance template's or a shard template's. */
export interface PodGroup {
  /** Tells it from the component's other groups, and is stable across edits. Empty for the base group. */
  id: string;
  /** For messages: `"data"`, `instance template "big" of "data"`. */
  title: string;
  /** The component's name, or one name for each shard: those in use, then made-up ones of the right length. */
  workloads: string[];
  /** Pods in each workload. */
  replicas: number;
  template?: InstanceTemplate;
  /** The names of one workload's pods. */
  podNames(workload: string): string[];
  /** Every label but the pod's own name, which is in POD_NAME_LABEL from 0.9. */
  labels: Record<string, string>;
  /**
   * The pod as the operator submits it, before Kubernetes defaults it. Its first container is the engine's. Without a
   * definition it has only that one. `volumes` holds neither the claims nor the emptyDirs that the operator adds.
   */
  pod: PodSpec;
  /** Host network with ports that the operator picks for each workload, so that its pods each need their own node. */
  sharesHostPorts: boolean;
  /** The engine container's, as given. Absent when a class decides them. */
  resources?: Resources;
  /** The engine container's variables after precedence. `value` is absent when it is not a literal. */
  env: Map<string, { value?: string; path?: string }>;
  claims: ClaimPlan[];
  /** Why the real pods may be placed otherwise, such as an unknown release. Findings that rest on them only warn. */
  doubt?: string;
  paths: {
    replicas: string;
    /** The sharding's or shard template's `shards`. */
    shards?: string;
    /** Of the `resources` that set a value, such as `resource('limits', 'memory')`. */
    resource(section: 'requests' | 'limits', name: string): string;
    claims: string;
    /** Where each constraint was written, or else where it would go. */
    nodeSelector: string;
    nodeName: string;
    nodeAffinity: string;
    podAffinity: string;
    podAntiAffinity: string;
    tolerations: string;
    spread: string;
  };
  /** The constraints came from v1alpha1's `affinity`, whose fields differ from a schedulingPolicy's. */
  legacyAffinity: boolean;
}

export interface ClaimPlan {
  /** The claim template's. */
  name: string;
  /** The claim template's, such as `spec.componentSpecs[0].volumeClaimTemplates[0]`. */
  path: string;
  sizePath: string;
  /** As written. For the class that applies, see below. */
  spec: ClaimSpec;
  bytes: number;
  /** Who chooses the class: the manifest, the operator's DEFAULT_STORAGE_CLASS, or Kubernetes' default. */
  classSource: 'manifest' | 'operator' | 'kubernetes';
  /** Absent when Kubernetes chooses and no default class is known. */
  className?: string;
  /** Absent when the state does not hold that class. */
  storageClass?: StorageClass;
  /** The name of one pod's PersistentVolumeClaim. */
  claimName(workload: string, podName: string): string;
}

export interface ServicePlan {
  /** For shards and per-pod Services, the longest name among them. */
  name: string;
  /** How many Services this entry stands for. */
  count: number;
  spec: ServiceSpec;
  /** Absent for one of `spec.services`. */
  component?: string;
  path: string;
}
