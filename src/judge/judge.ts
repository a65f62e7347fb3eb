// The one judge behind the webhook and the CLI: review in, verdict out.
import type { Config } from '../config/config.js';
import { variablesRead } from '../config/engines.js';
import type { Cluster } from '../kubeblocks/api/cluster.js';
import { formatPath } from '../kubernetes/objects/field-path.js';
import { isRecord } from '../kubernetes/objects/shape.js';
import { isStart, samePlan } from '../plan/changes.js';
import { isOperatorUser } from '../plan/operator/operators.js';
import { ownerOf } from '../plan/operator/owner.js';
import { planCluster } from '../plan/planner.js';
import type { AnyRule, ObjectFacts } from '../rules/rule.js';
import type { ClusterState } from '../state/cluster-state.js';
import { derivedFrom } from '../util/memo.js';
import { rulesInForce } from './actions.js';
import { enforce } from './enforce.js';
import { agesOf, type Age } from './old-against-new.js';
import { opsSubject } from './ops-subject.js';
import { restate } from './restate.js';
import { runRules, type RuleResults } from './run-rules.js';
import { clusterSubject, type Subject } from './subject.js';
import type { Review, Verdict } from './verdict.js';

type Result = Pick<Verdict, 'findings' | 'skipped' | 'passedOver'>;

const settingsOf = derivedFrom((config: Config) => {
  const actions = rulesInForce(config);
  return { actions, rules: [...actions.keys()], variables: variablesRead(config.engines) };
});

function factsOf(subject: Subject, review: Review, state: ClusterState, config: Config): ObjectFacts {
  const { kind, apiVersion, namespace, cluster, stored, problems, kbcliVersion, request } = subject;
  const { audit, kubeblocksVersion, schemaProblems = [] } = review;
  const planOf = (each?: Cluster) =>
    each && planCluster(each, state, config, { exists: Boolean(stored ?? audit), kubeblocksVersion });
  const plan = planOf(cluster);
  const explained = new Set(schemaProblems.map(({ path }) => formatPath(path)));
  return {
    kind,
    apiVersion,
    namespace,
    owner: plan?.owner ?? ownerOf(undefined, state, config, kubeblocksVersion),
    plan,
    previous: audit ? plan : planOf(stored),
    operation: audit ? 'audit' : stored || request ? 'update' : 'create',
    state,
    config,
    analyses: new Map(),
    kbcliVersion,
    request,
    schemaProblems: [...schemaProblems, ...problems.filter(({ path }) => !explained.has(formatPath(path)))],
  };
}

/** Runs the rules that can say something. Without a sound plan, the rest are noted as skipped. */
function run(
  rules: AnyRule[],
  subject: Subject,
  facts: ObjectFacts,
  passedOver: boolean,
  outOfTime?: () => boolean,
): RuleResults {
  const isMalformed = subject.problems.length > 0;
  if (!passedOver && !isMalformed && !facts.plan?.exceededLimit) return runRules(rules, facts, outOfTime);
  const runs = (rule: AnyRule) => rule.reads === 'object' || (!passedOver && !isMalformed && rule.reads === 'size');
  const results = runRules(rules.filter(runs), facts, outOfTime);
  const reason = isMalformed ? 'the manifest has values of the wrong type' : "the Cluster is beyond kbguard's limits";
  for (const rule of passedOver ? [] : rules)
    if (!runs(rule)) results.skipped.push({ rule: rule.id, reason, degraded: false });
  return results;
}

const EXCUSES: Record<Age, string | undefined> = {
  new: undefined,
  old: 'this change does not make it worse',
  unknown: 'the stored Cluster could not be judged',
};

function judgeSubject(subject: Subject, review: Review, state: ClusterState, config: Config): Result {
  const { rules, actions, variables } = settingsOf(config);
  const facts = factsOf(subject, review, state, config);
  const { plan } = facts;
  const previous = subject.stored && facts.previous;
  const isSame =
    !subject.passedOver && plan && previous && subject.problems.length === 0 && samePlan(plan, previous, variables);
  const passedOver = isSame ? 'nothing in the plan changes' : subject.passedOver;
  const { reported, skipped } = run(rules, subject, facts, Boolean(passedOver), review.outOfTime);
  if (reported.length === 0) return { findings: [], skipped, passedOver };

  const stored =
    previous && !subject.storedUnreadable ? { ...facts, plan: previous, owner: previous.owner } : undefined;
  const ages =
    previous &&
    agesOf(
      reported,
      rules.filter(({ reads }) => reads !== 'object'),
      stored,
      review.outOfTime,
    );
  const warnOnly =
    passedOver ??
    subject.warnOnly ??
    (plan && previous && isStart(plan, previous) ? 'it starts a stopped Cluster' : undefined);
  const { namespace, cluster, request } = subject;
  const target = {
    name: request?.clusterName ?? cluster?.metadata.name ?? '',
    namespace,
    labels: cluster?.metadata.labels,
    user: review.user,
    annotations: [request?.ops.metadata.annotations, cluster?.metadata.annotations],
  };
  const findings = reported.flatMap(({ rule, finding }, i) => {
    const age = ages?.[i] ?? 'new';
    // An OpsRequest cannot mend the Cluster's old warnings, and has no field to point at for them.
    if (request && age === 'old' && (rule.action !== 'deny' || finding.doubt)) return [];
    const restated = request && rule.reads !== 'object' ? restate(finding, request.mappings) : finding;
    const excuse = finding.refusedAnyway && age !== 'unknown' ? undefined : (warnOnly ?? EXCUSES[age]);
    return enforce(
      { rule: rule.id, configured: actions.get(rule) ?? 'audit', finding: restated, excuse },
      target,
      config,
    );
  });
  return { findings, skipped };
}

const STRONGEST_FIRST = { deny: 0, warn: 1, audit: 2 };

export function judge(review: Review, state: ClusterState, config: Config): Verdict {
  const object = isRecord(review.object) ? review.object : {};
  const metadata = isRecord(object.metadata) ? object.metadata : {};
  const textOf = (value: unknown) => (typeof value === 'string' ? value : '');
  const kind = object.kind === 'OpsRequest' ? 'OpsRequest' : 'Cluster';
  const { findings, skipped, passedOver }: Result =
    review.user !== undefined && isOperatorUser(review.user, state, config)
      ? { findings: [], skipped: [], passedOver: 'the operator made this write' }
      : judgeSubject(kind === 'Cluster' ? clusterSubject(review) : opsSubject(review, state), review, state, config);
  return {
    kind,
    namespace: textOf(metadata.namespace) || review.namespace,
    name: textOf(metadata.name) || textOf(metadata.generateName),
    allowed: findings.every(({ action }) => action !== 'deny'),
    findings: findings.sort((a, b) => STRONGEST_FIRST[a.action] - STRONGEST_FIRST[b.action]),
    skipped,
    ...(passedOver && { passedOver }),
  };
}
