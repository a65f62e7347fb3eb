// An OpsRequest is judged as an update to the Cluster that it would produce.
import type { Edit } from '../kubeblocks/cluster-draft.js';
import { cluster as clusterShape } from '../kubeblocks/cluster.js';
import { RESTORE_LABEL } from '../kubeblocks/labels.js';
import { applyOpsRequest, changesThePlan } from '../kubeblocks/operations.js';
import { opsRequest, type OpsRequest } from '../kubeblocks/ops-request.js';
import { read } from '../kubernetes/shape.js';
import type { Finding } from '../rules/rule.js';
import type { ClusterState } from '../state/cluster-state.js';
import { counted } from '../text/phrases.js';
import type { Subject } from './subject.js';
import type { Review } from './verdict.js';

const sets = (edit: Edit, path: string) => path === edit.clusterPath || path.startsWith(`${edit.clusterPath}.`);
const inRequest = (edit: Edit, path: string) =>
  edit.requestPath + (sets(edit, path) ? path.slice(edit.clusterPath.length) : '');

/** A fix that proposes a total, for a request that gives a change. */
function asChange(finding: Finding, total: number, addedTo: number, path: string): Pick<Finding, 'fix' | 'suggestion'> {
  const isOut = path.includes('.scaleOut');
  const value = isOut ? total - addedTo : addedTo - total;
  const advice =
    value > 0
      ? `${isOut ? 'add' : 'remove'} at most ${counted(value, 'replica')}`
      : `stay at ${counted(addedTo, 'replica')}`;
  const fix = finding.fix.replace(/set replicas to (at least |at most )?\d+/, advice);
  return { fix, suggestion: value > 0 && path.endsWith('.replicaChanges') ? { path, value } : undefined };
}

/** Points a finding at the OpsRequest field that leads to it. */
function restate(finding: Finding, edits: Edit[]): Finding {
  const { path, suggestion, component } = finding;
  const edit = edits.find((each) => sets(each, path)) ?? edits.find((each) => each.component === component) ?? edits[0];
  const restated = { ...finding, path: edit ? inRequest(edit, path) : 'spec', suggestion: undefined };
  const suggested = suggestion && edits.find((each) => sets(each, suggestion.path));
  if (!suggested) return restated;
  const suggestedPath = inRequest(suggested, suggestion.path);
  if (suggested.addedTo === undefined) return { ...restated, suggestion: { ...suggestion, path: suggestedPath } };
  return { ...restated, ...asChange(finding, Number(suggestion.value), suggested.addedTo, suggestedPath) };
}

function whyPassedOver({ spec }: OpsRequest): string | undefined {
  if (!changesThePlan(spec.type)) return 'this type of OpsRequest is not judged';
  if (spec.force) return 'it is forced';
  return spec.cancel ? 'it is cancelled' : undefined;
}

export function opsSubject(review: Review, state: ClusterState): Subject {
  const { value: ops, problems } = read(opsRequest, review.object);
  const namespace = ops.metadata.namespace || review.namespace;
  const name = ops.spec.clusterName || ops.spec.clusterRef || '';
  const stored = state.findCluster(name, namespace);
  const passedOver = whyPassedOver(ops);
  const request = { apiVersion: ops.apiVersion, annotations: ops.metadata.annotations, strays: [] };
  if (passedOver || !stored || problems.length > 0) {
    // Nothing to plan, but the request itself may still be malformed.
    const cluster = stored ?? read(clusterShape, { metadata: { name, namespace } }).value;
    const unknownCluster = !passedOver && !stored ? name : undefined;
    return {
      cluster,
      problems,
      passedOver: passedOver ?? 'its Cluster is not known',
      request: { ...request, unknownCluster },
    };
  }
  const { cluster, edits, strays } = applyOpsRequest(ops, stored);
  const isRestore = ops.metadata.labels?.[RESTORE_LABEL] !== undefined;
  return {
    cluster,
    stored,
    problems,
    warnOnly: ops.spec.type === 'Start' ? 'it starts a stopped Cluster' : isRestore ? 'this is a restore' : undefined,
    request: { ...request, strays, restate: (finding) => restate(finding, edits) },
  };
}
