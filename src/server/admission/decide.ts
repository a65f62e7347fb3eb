import type { Config } from '../../config/config.js';
import { judge } from '../../judge/judge.js';
import { isJudged } from '../../judge/judged-kinds.js';
import type { JudgedFinding, Skipped } from '../../judge/verdict.js';
import type { ClusterState } from '../../state/cluster-state.js';
import { notAReview, type AdmissionRequest } from './admission-review.js';

/** What reviews are judged against. */
export interface JudgeInputs {
  state: ClusterState;
  config: Config;
}

export interface Decision {
  /** `degraded` is admitted with checks left undone, and `ignored` is a request that no rule applies to. */
  outcome: 'denied' | 'degraded' | 'warned' | 'allowed' | 'ignored';
  kind: string;
  namespace: string;
  name: string;
  findings: JudgedFinding[];
  /** Only the rules that should have run and could not. */
  skipped: Skipped[];
  /** Why no rule ran. */
  reason?: string;
  /** What the judge threw. */
  error?: unknown;
  /** Whom to ask about a denial. */
  contact?: string;
}

function whyIgnored({ kind: { group, version, kind }, operation, subResource }: AdmissionRequest): string | undefined {
  if (!isJudged({ apiVersion: `${group}/${version}`, kind })) return 'this kind is not judged';
  if (subResource) return 'subresources are not judged';
  if (operation === 'CREATE' || (operation === 'UPDATE' && kind === 'Cluster')) return undefined;
  return 'this operation is not judged';
}

function objectsOf({ kind, operation, object, oldObject }: AdmissionRequest) {
  if (!object) throw notAReview(`request.object is needed for ${operation}`);
  if (object.kind !== kind.kind || object.apiVersion !== `${kind.group}/${kind.version}`) {
    throw notAReview('request.object does not have the apiVersion and kind of request.kind');
  }
  if (operation === 'CREATE') return { object };
  if (!oldObject) throw notAReview('request.oldObject is needed for UPDATE');
  return { object, oldObject };
}

function outcomeOf(allowed: boolean, findings: JudgedFinding[], skipped: Skipped[]): Decision['outcome'] {
  if (!allowed) return 'denied';
  if (skipped.length > 0) return 'degraded';
  return findings.some(({ action }) => action === 'warn') ? 'warned' : 'allowed';
}

/** `inputs` is absent until the cluster has been read. Whatever goes wrong on our side, the write is admitted. */
export function decide(request: AdmissionRequest, inputs: JudgeInputs | undefined, outOfTime: () => boolean): Decision {
  const namespace = request.namespace ?? '';
  const unjudged = (outcome: 'ignored' | 'degraded', reason: string, error?: unknown): Decision => {
    const name = request.name ?? '';
    return { outcome, kind: request.kind.kind, namespace, name, findings: [], skipped: [], reason, error };
  };

  const ignored = whyIgnored(request);
  if (ignored) return unjudged('ignored', ignored);
  const { object, oldObject } = objectsOf(request);
  if (!inputs) return unjudged('degraded', 'kbguard has just started and is still reading the cluster');

  try {
    const review = {
      object,
      oldObject,
      namespace: namespace || 'default',
      user: request.userInfo?.username,
      outOfTime,
    };
    const verdict = judge(review, inputs.state, inputs.config);
    const skipped = verdict.skipped.filter(({ degraded }) => degraded);
    return {
      outcome: outcomeOf(verdict.allowed, verdict.findings, skipped),
      kind: verdict.kind,
      namespace: verdict.namespace,
      name: verdict.name,
      findings: verdict.findings,
      skipped,
      reason: verdict.passedOver,
      contact: inputs.config.contact,
    };
  } catch (error) {
    return unjudged('degraded', 'kbguard had an internal error, which is in its log', error);
  }
}
