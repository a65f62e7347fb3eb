// An OpsRequest is judged as an update to the Cluster that it would produce.
import type { Config } from '../config/config.js';
import { opsRequest, type OpsRequest } from '../kubeblocks/api/ops-request.js';
import { read } from '../kubernetes/objects/shape.js';
import { exceededList } from '../plan/limits/lists.js';
import { applyOpsRequest, whyPassedOver } from '../plan/operations/operations.js';
import { planCluster } from '../plan/planner.js';
import { ClusterState } from '../state/cluster-state.js';
import { restoreExcuse } from './restores.js';
import type { Subject } from './subject.js';
import type { Review } from './verdict.js';

function whyOnlyWarned({ metadata, spec }: OpsRequest, review: Review, config: Config): string | undefined {
  if (spec.cancel) return 'it is cancelled';
  if (spec.type === 'Start') return 'it starts a stopped Cluster';
  return restoreExcuse(metadata.labels, review, config);
}

export function opsSubject(review: Review, state: ClusterState, config: Config): Subject {
  const { value: ops, problems } = read(opsRequest, review.object);
  const namespace = ops.metadata.namespace || review.namespace;
  const clusterName = ops.spec.clusterName || ops.spec.clusterRef || '';
  const stored = state.findCluster(clusterName, namespace);
  const common = {
    kind: 'OpsRequest',
    apiVersion: ops.apiVersion,
    namespace,
    problems,
    warnOnly: whyOnlyWarned(ops, review, config),
  } as const;
  const request = { ops, clusterName, cluster: stored, strays: [], mappings: [] };
  if (exceededList(ops)) return { ...common, request, isOversized: true };
  const passedOver = whyPassedOver(ops);
  if (passedOver || !stored || problems.length > 0) {
    // No change to plan, but the request itself may still be malformed.
    return { ...common, cluster: stored, request, passedOver: passedOver ?? 'its Cluster is not known' };
  }
  const planStored = () =>
    planCluster(stored, state, config, { exists: true, kubeblocksVersion: review.kubeblocksVersion });
  const { cluster, mappings, strays } = applyOpsRequest(ops, stored, planStored);
  return {
    ...common,
    cluster,
    stored,
    request: { ...request, strays, mappings },
    passedOver: ops.spec.type === 'Stop' ? 'it only stops pods' : undefined,
  };
}
