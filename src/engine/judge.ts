// The one engine behind the webhook and the CLI: review in, verdict out.
import type { Config } from '../config/config.js';
import { variablesRead } from '../config/engines.js';
import { isStart, samePlan } from '../kubeblocks/changes.js';
import { isOperatorUser } from '../kubeblocks/operators.js';
import { planCluster } from '../kubeblocks/planner.js';
import { isRecord } from '../kubernetes/shape.js';
import type { Rule } from '../rules/rule.js';
import type { ClusterState } from '../state/cluster-state.js';
import { rulesInForce } from './actions.js';
import { decide } from './decide.js';
import { agesOf, type Age } from './old-against-new.js';
import { opsSubject } from './ops-subject.js';
import { runRules, type Facts, type Outcome } from './run-rules.js';
import { clusterSubject, type Subject } from './subject.js';
import type { Review, Verdict } from './verdict.js';

type Result = Pick<Verdict, 'findings' | 'skipped' | 'passedOver'>;

const settle = (config: Config) => {
  const actions = rulesInForce(config);
  return { actions, rules: [...actions.keys()], variables: variablesRead(config.engines) };
};
const settled = new WeakMap<Config, ReturnType<typeof settle>>();

function settingsOf(config: Config): ReturnType<typeof settle> {
  const settings = settled.get(config) ?? settle(config);
  settled.set(config, settings);
  return settings;
}

function factsOf(subject: Subject, review: Review, state: ClusterState, config: Config): Facts {
  const { cluster, stored, problems, kbcliVersion, request } = subject;
  const options = { exists: Boolean(stored ?? review.audit), kubeblocksVersion: review.kubeblocksVersion };
  const plan = planCluster(cluster, state, config, options);
  const fromSchema = review.schemaProblems ?? [];
  return {
    plan,
    previous: review.audit ? plan : stored && planCluster(stored, state, config, options),
    operation: review.audit ? 'audit' : stored ? 'update' : 'create',
    state,
    config,
    kbcliVersion,
    opsRequest: request,
    schemaProblems: [...fromSchema, ...problems.filter(({ path }) => !fromSchema.some((each) => each.path === path))],
  };
}

/** Runs the rules that can say something. Without a sound plan, the rest are noted as skipped. */
function run(rules: Rule[], subject: Subject, facts: Facts, passedOver: boolean, outOfTime?: () => boolean): Outcome {
  const isMalformed = subject.problems.length > 0;
  if (!passedOver && !isMalformed && !facts.plan.excess) return runRules(rules, facts, outOfTime);
  const runs = (rule: Rule) => rule.judges === 'request' || (!passedOver && !isMalformed && rule.judges === 'size');
  const outcome = runRules(rules.filter(runs), facts, outOfTime);
  const reason = isMalformed ? 'the manifest has values of the wrong type' : "the Cluster is beyond kbguard's limits";
  for (const rule of passedOver ? [] : rules)
    if (!runs(rule)) outcome.skipped.push({ rule: rule.id, reason, degraded: false });
  return outcome;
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
    !subject.passedOver && previous && subject.problems.length === 0 && samePlan(plan, previous, variables);
  const passedOver = isSame ? 'nothing in the plan changes' : subject.passedOver;
  const { reported, skipped } = run(rules, subject, facts, Boolean(passedOver), review.outOfTime);
  if (reported.length === 0) return { findings: [], skipped, passedOver };

  const stored = previous && !subject.storedUnreadable ? { ...facts, plan: previous } : undefined;
  const ages =
    previous &&
    agesOf(
      reported,
      rules.filter(({ judges }) => judges !== 'request'),
      stored,
      review.outOfTime,
    );
  const warnOnly =
    passedOver ?? subject.warnOnly ?? (previous && isStart(plan, previous) ? 'it starts a stopped Cluster' : undefined);
  const { name, namespace = '', labels, annotations } = subject.cluster.metadata;
  const target = {
    name,
    namespace,
    labels,
    user: review.user,
    annotations: [subject.request?.annotations, annotations],
  };
  const findings = reported.flatMap(({ rule, finding }, i) => {
    const age = ages?.[i] ?? 'new';
    // An OpsRequest cannot mend the Cluster's old warnings, and has no field to point at for them.
    if (subject.request && age === 'old' && (rule.action !== 'deny' || finding.doubt)) return [];
    const restated = (rule.judges !== 'request' && subject.request?.restate?.(finding)) || finding;
    const excuse = finding.refusedAnyway && age !== 'unknown' ? undefined : (warnOnly ?? EXCUSES[age]);
    return decide(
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
