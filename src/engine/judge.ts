// The one engine behind the webhook and the CLI: review in, verdict out.
import type { Action, Config } from '../config/config.js';
import { variablesRead } from '../config/engines.js';
import { samePlan } from '../kubeblocks/changes.js';
import { isOperatorUser } from '../kubeblocks/operators.js';
import type { Plan } from '../kubeblocks/plan.js';
import { planCluster } from '../kubeblocks/planner.js';
import { isRecord } from '../kubernetes/shape.js';
import { RULES } from '../rules/index.js';
import type { Rule } from '../rules/rule.js';
import type { ClusterState } from '../state/cluster-state.js';
import { actionOf, weakest } from './actions.js';
import { agesOf, type Age } from './old-against-new.js';
import { runRules, type Facts, type Reported } from './run-rules.js';
import { clusterSubject, type Subject } from './subject.js';
import type { JudgedFinding, Review, Skipped, Verdict } from './verdict.js';
import { waiverOf } from './waivers.js';

type Result = Pick<Verdict, 'findings' | 'skipped' | 'passedOver'>;

const SCHEMA_RULE = 'manifest/schema';
const LIMITS_RULE = 'manifest/limits';
/** These judge the request, not the plan, so they also run when the plan is unchanged. */
const REQUEST_RULES = [SCHEMA_RULE, 'version/kbcli', 'version/kbcli-patch'];

const prepared = new WeakMap<Config, { rules: Rule[]; actions: Map<Rule, Action>; variables: Set<string> }>();

function prepare(config: Config) {
  let ready = prepared.get(config);
  if (!ready) {
    const actions = new Map(RULES.map((rule) => [rule, actionOf(rule, config)]));
    ready = {
      rules: RULES.filter((rule) => actions.get(rule) !== 'off'),
      actions,
      variables: variablesRead(config.engines),
    };
    prepared.set(config, ready);
  }
  return ready;
}

/** An update that gives a stopped Cluster pods again, and changes nothing else that adds any. */
function isStart(plan: Plan, previous: Plan): boolean {
  const running = ({ components }: Plan) => components.some(({ stopped, groups }) => !stopped && groups.length > 0);
  const resumes = plan.components.some(
    ({ name, stopped }) => !stopped && previous.components.some((each) => each.name === name && each.stopped),
  );
  return resumes ? startsOnly(plan, previous) : running(plan) && !running(previous) && !previous.excess;
}

function startsOnly(plan: Plan, previous: Plan): boolean {
  const wasRunning = new Set(previous.components.filter(({ stopped }) => !stopped).map(({ name }) => name));
  const only = (each: Plan) => ({ ...each, components: each.components.filter(({ name }) => wasRunning.has(name)) });
  return samePlan(only(plan), only(previous), new Set());
}

const AGE_NOTES: Record<Age, string | undefined> = {
  new: undefined,
  old: 'this change does not make it worse',
  unknown: 'the stored Cluster could not be judged',
};

function decide(
  { rule, finding }: Reported,
  excuse: string | undefined,
  subject: Subject,
  review: Review,
  config: Config,
): JudgedFinding {
  const configured = prepare(config).actions.get(rule) ?? 'audit';
  const { path, message, fix, suggestion, doubt } = subject.request?.restate(finding) ?? finding;
  const action = (doubt || excuse ? weakest(configured, 'warn') : configured) as JudgedFinding['action'];
  const { name, namespace = '', labels, annotations } = subject.cluster.metadata;
  const target = {
    name,
    namespace,
    labels,
    user: review.user,
    annotations: [subject.request?.annotations, annotations],
  };
  const waiver = waiverOf(rule.id, target, config);
  const judged = { rule: rule.id, action, path, message, fix, ...(suggestion && { suggestion }) };
  if (waiver && 'granted' in waiver) return { ...judged, action: 'audit', waived: { reason: waiver.granted } };
  const notes = [excuse && !doubt && configured === 'deny' && `Admitted because ${excuse}.`, waiver?.refused];
  return { ...judged, message: [message, ...notes].filter(Boolean).join(' ') };
}

function judgeSubject(subject: Subject, review: Review, state: ClusterState, config: Config): Result {
  const { rules, variables } = prepare(config);
  const { stored, problems, kbcliVersion } = subject;
  const options = { exists: Boolean(stored ?? review.audit), kubeblocksVersion: review.kubeblocksVersion };
  const plan = planCluster(subject.cluster, state, config, options);
  const previous = stored && planCluster(stored, state, config, options);
  const schemaProblems = [...(review.schemaProblems ?? [])];
  schemaProblems.push(...problems.filter(({ path }) => !schemaProblems.some((each) => each.path === path)));
  const operation = review.audit ? 'audit' : stored ? 'update' : 'create';
  const facts: Facts = {
    plan,
    previous: review.audit ? plan : previous,
    operation,
    state,
    config,
    kbcliVersion,
    schemaProblems,
  };

  const unchanged = Boolean(
    subject.specUntouched || (previous && problems.length === 0 && samePlan(plan, previous, variables)),
  );
  const blocker = problems.length > 0 ? SCHEMA_RULE : plan.excess && LIMITS_RULE;
  const runs = ({ id }: Rule) =>
    unchanged ? REQUEST_RULES.includes(id) : !blocker || id === blocker || id === SCHEMA_RULE;
  if (subject.specUntouched) facts.schemaProblems = review.schemaProblems ?? [];
  const { reported, skipped } = runRules(rules.filter(runs), facts, review.outOfTime);
  if (blocker && !unchanged) {
    const reason =
      blocker === SCHEMA_RULE ? 'the manifest has values of the wrong type' : "the Cluster is beyond kbguard's limits";
    skipped.push(
      ...rules.filter((rule) => !runs(rule)).map(({ id }): Skipped => ({ rule: id, reason, degraded: false })),
    );
  }

  const before =
    previous && !subject.storedUnreadable
      ? { ...facts, plan: previous, kbcliVersion: undefined, schemaProblems: [] }
      : undefined;
  const ages = previous && agesOf(reported, rules, before, review.outOfTime);
  const starts = previous && reported.length > 0 && isStart(plan, previous);
  const warnOnly = unchanged ? 'the spec is unchanged' : starts ? 'it starts a stopped Cluster' : subject.warnOnly;
  const findings = reported.flatMap((each, i) => {
    const age = ages?.[i] ?? 'new';
    // An OpsRequest cannot mend the Cluster's old warnings, and has no field to point at for them.
    if (subject.request && age === 'old' && each.rule.action !== 'deny') return [];
    // The API server refuses what breaks its schema, whatever else is true of the request.
    const isRefused = each.rule.id === SCHEMA_RULE && !subject.storedUnreadable;
    return decide(each, isRefused ? undefined : (warnOnly ?? AGE_NOTES[age]), subject, review, config);
  });
  const passedOver = unchanged && findings.length === 0 ? 'nothing in the plan changes' : undefined;
  return { findings, skipped, passedOver };
}

const STRENGTH = { deny: 0, warn: 1, audit: 2 };

function resultOf(review: Review, state: ClusterState, config: Config): Result {
  if (review.user !== undefined && isOperatorUser(review.user, state, config)) {
    return { findings: [], skipped: [], passedOver: 'the operator made this write' };
  }
  return judgeSubject(clusterSubject(review), review, state, config);
}

export function judge(review: Review, state: ClusterState, config: Config): Verdict {
  const object = isRecord(review.object) ? review.object : {};
  const metadata = isRecord(object.metadata) ? object.metadata : {};
  const textOf = (value: unknown) => (typeof value === 'string' ? value : '');
  const { findings, skipped, passedOver } = resultOf(review, state, config);
  return {
    kind: object.kind === 'OpsRequest' ? 'OpsRequest' : 'Cluster',
    namespace: textOf(metadata.namespace) || review.namespace,
    name: textOf(metadata.name) || textOf(metadata.generateName),
    allowed: findings.every(({ action }) => action !== 'deny'),
    findings: findings.sort((a, b) => STRENGTH[a.action] - STRENGTH[b.action]),
    skipped,
    ...(passedOver && { passedOver }),
  };
}
