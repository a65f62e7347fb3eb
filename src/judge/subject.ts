// Turns a review into the Cluster that is to be judged, and the stored one that it replaces.
import { deepEqual } from 'fast-equals';
import type { Config } from '../config/config.js';
import { cluster as clusterShape, type Cluster } from '../kubeblocks/api/cluster.js';
import { KBCLI_VERSION_ANNOTATION } from '../kubeblocks/api/labels.js';
import { isRecord, read, type ShapeProblem } from '../kubernetes/objects/shape.js';
import { keepResolved } from '../plan/changes.js';
import { exceededList } from '../plan/limits/lists.js';
import type { JudgedKind, RequestFacts } from '../rules/rule.js';
import { restoreExcuse } from './restores.js';
import type { Review } from './verdict.js';

export interface Subject {
  kind: JudgedKind;
  apiVersion: string;
  namespace: string;
  /** The Cluster as it would be. Absent for an OpsRequest whose Cluster is not known. */
  cluster?: Cluster;
  stored?: Cluster;
  /** There is a stored Cluster, but some of its values cannot be read. */
  storedUnreadable?: boolean;
  /** Values of the wrong type. With any, there is no plan worth judging. */
  problems: ShapeProblem[];
  /** Why the plan need not be judged. */
  passedOver?: string;
  kbcliVersion?: string;
  /** Why this request may not be denied, as the end of a sentence. */
  warnOnly?: string;
  request?: RequestFacts;
  /** The request is past a limit, and was not applied to its Cluster. */
  isOversized?: boolean;
}

function readCluster(raw: unknown, namespace: string): { value: Cluster; problems: ShapeProblem[] } {
  const result = read(clusterShape, raw);
  result.value.metadata.namespace ||= namespace;
  return result;
}

const specOf = (raw: unknown) => (isRecord(raw) ? raw.spec : undefined);
const statedKbcli = (cluster: Cluster) => cluster.metadata.annotations?.[KBCLI_VERSION_ANNOTATION];

export function clusterSubject(review: Review, config: Config): Subject {
  const { value: cluster, problems } = readCluster(review.object, review.namespace);
  const kbcliVersion = review.kbcliVersion ?? statedKbcli(cluster);
  const { apiVersion, metadata } = cluster;
  const common = { kind: 'Cluster', apiVersion, namespace: metadata.namespace ?? review.namespace } as const;
  if (review.audit) return { cluster, problems, ...common };
  if (review.oldObject === undefined || review.oldObject === null) {
    return { cluster, problems, kbcliVersion, ...common, warnOnly: restoreExcuse(metadata.labels, review, config) };
  }
  const old = readCluster(review.oldObject, review.namespace);
  const untouched = deepEqual(specOf(review.object), specOf(review.oldObject));
  const isLeaving = Boolean(old.value.metadata.deletionTimestamp ?? cluster.metadata.deletionTimestamp);
  return {
    // Resolving compiles the manifest's expressions, so it waits until they are known to be within the limits.
    cluster: exceededList(cluster) ? cluster : keepResolved(cluster, old.value),
    ...common,
    stored: old.value,
    storedUnreadable: old.problems.length > 0 || !isRecord(specOf(review.oldObject)),
    problems: untouched || isLeaving ? [] : problems,
    passedOver: untouched ? 'the spec is unchanged' : isLeaving ? 'the Cluster is being deleted' : undefined,
    kbcliVersion: kbcliVersion === statedKbcli(old.value) ? undefined : kbcliVersion,
  };
}
