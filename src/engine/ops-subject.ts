// An OpsRequest is judged as an update to the Cluster that it would produce.
import type { Edit } from '../kubeblocks/cluster-draft.js';
import { cluster as clusterShape } from '../kubeblocks/cluster.js';
import { RESTORE_LABEL } from '../kubeblocks/labels.js';
import { applyOpsRequest, changesThePlan } from '../kubeblocks/operations.js';
import { opsRequest, type OpsRequest } from '../kubeblocks/ops-request.js';
import { read } from '../kubernetes/shape.js';
import { IN_THE_CLUSTER, type Finding } from '../rules/rule.js';
import type { ClusterState } from '../state/cluster-state.js';
import { counted } from '../text/phrases.js';
import type { Subject } from './subject.js';
import type { Review } from './verdict.js';

const sets = (edit: Edit, path: string) => path === edit.clusterPath || path.startsWith(`${edit.clusterPath}.`);
const inRequest = (edit: Edit, path: string) =>
  edit.requestPath + (sets(edit, path) ? path.slice(edit.clusterPath.length) : '');

const TOTALS = /set replicas(?: of "[^"]*")? to (at least |at most )?(\d+)(?: or (\d+))?/;

/** A fix that proposes totals, for a request that gives a change to `addedTo` replicas. */
function asChange(fix: string, addedTo: number): string {
  const step = (total: string, bound: string) => {
    const change = Number(total) - addedTo;
    if (change === 0) return `stay at ${counted(addedTo, 'replica')}`;
    return `${change > 0 ? 'add' : 'remove'} ${bound}${counted(Math.abs(change), 'replica')}`;
  };
  return fix.replace(TOTALS, (_, bound: string | undefined, total: string, other: string | undefined) => {
    if (other) return `${step(total, '')} or ${step(other, '')}`;
    const isFloor = bound === 'at least ';
    return step(total, Number(total) > addedTo === isFloor ? 'at least ' : 'at most ');
  });
}

/** Points a finding at the OpsRequest field that leads to it. */
function restate(finding: Finding, edits: Edit[]): Finding {
  const { path, suggestion, component } = finding;
  const own = edits.find((each) => sets(each, path));
  const edit = own ?? edits.find((each) => each.component === component) ?? edits[0];
  const restated = { ...finding, path: edit ? inRequest(edit, path) : 'spec', suggestion: undefined };
  const suggested = suggestion && edits.find((each) => sets(each, suggestion.path));
  if (!suggested) {
    const isClear = own ?? finding.fix.includes(IN_THE_CLUSTER);
    return isClear ? restated : { ...restated, message: `${finding.message} This concerns the Cluster's ${path}.` };
  }
  const suggestedPath = inRequest(suggested, suggestion.path);
  if (suggested.addedTo === undefined) return { ...restated, suggestion: { ...suggestion, path: suggestedPath } };
  const value = (Number(suggestion.value) - suggested.addedTo) * (suggestedPath.includes('.scaleOut') ? 1 : -1);
  return {
    ...restated,
    fix: asChange(finding.fix, suggested.addedTo),
    suggestion: value > 0 && suggestedPath.endsWith('.replicaChanges') ? { path: suggestedPath, value } : undefined,
  };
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
  const request = { apiVersion: ops.apiVersion, annotations: ops.metadata.annotations, strays: [], sets: () => false };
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
    request: {
      ...request,
      strays,
      sets: (path) => edits.some((edit) => sets(edit, path)),
      restate: (finding) => restate(finding, edits),
    },
  };
}
