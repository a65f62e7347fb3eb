// The one judge behind the webhook and the CLI: review in, verdict out.
import { additionsOf } from '../analysis/quota/tally.js';
import type { Config } from '../config/config.js';
import { variablesRead } from '../config/engines.js';
import { isRecord } from '../kubernetes/objects/shape.js';
import { isStart, samePlan } from '../plan/changes.js';
import { isOperatorUser } from '../plan/operator/operators.js';
import type { AnyRule, ObjectFacts } from '../rules/rule.js';
import type { ClusterState } from '../state/cluster-state.js';
import { namespaceLabelsOf } from '../state/namespace-labels.js';
import { Budget } from '../util/budget.js';
import { derivedFrom } from '../util/memo.js';
import { rulesInForce, type InForce } from './actions.js';
import { withCauses } from './causes.js';
import { enforce } from './enforce.js';
import { factsOf } from './facts.js';
import { withoutHarm } from './harmless.js';
import { agesOf, type Age } from './old-against-new.js';
import { opsSubject } from './ops-subject.js';
import { restate } from './restate.js';
import { reviewBudget } from './review-budget.js';
import { runRules, type Reported, type RuleResults } from './run-rules.js';
import { clusterSubject, type Subject } from './subject.js';
import type { Review, Verdict } from './verdict.js';
import type { Waivable } from './waivers.js';

type Result = Pick<Verdict, 'findings' | 'skipped' | 'passedOver' | 'additions'>;

/** The search for a placement may use up a review's steps and time, so every other rule has its say before it. */
const tiersOf = derivedFrom((inForce: Map<AnyRule, InForce>) => {
  const rules = [...inForce.keys()];
  const searches = ({ id }: AnyRule) => id.startsWith('scheduling/');
  return [rules.filter((rule) => !searches(rule)), rules.filter(searches)];
});

const variablesOf = derivedFrom((config: Config) => variablesRead(config.engines));

function targetOf({ namespace, cluster, request }: Subject, { user }: Review, state: ClusterState): Waivable {
  return {
    name: request?.clusterName ?? cluster?.metadata.name ?? '',
    namespace,
    namespaceLabels: namespaceLabelsOf(state, namespace),
    labels: cluster?.metadata.labels,
    user,
    annotations: [request?.ops.metadata.annotations, cluster?.metadata.annotations],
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
  const isEdit =
    passedOver && subject.stored && !subject.cluster?.metadata.deletionTimestamp && !facts.plan?.exceededLimit;
  const runs = (rule: AnyRule) =>
    (isEdit && rule.reads === 'everything') ||
    rule.reads === 'object' ||
    (!passedOver && !isMalformed && rule.reads === 'size');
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

interface Aged extends Reported {
  age: Age;
}

/** Runs some rules, and for an update asks of each finding whether the stored Cluster has it too. */
function runAndCompare(
  rules: AnyRule[],
  subject: Subject,
  facts: ObjectFacts,
  passedOver: boolean,
  { outOfTime }: Review,
) {
  const { reported, skipped } = run(rules, subject, facts, passedOver, outOfTime);
  const previous = subject.stored && facts.previous;
  if (!previous || reported.length === 0)
    return { aged: reported.map((each): Aged => ({ age: 'new', ...each })), skipped };
  const stored = subject.storedUnreadable ? undefined : { ...facts, plan: previous, owner: previous.owner };
  const ages = agesOf(
    reported,
    rules.filter(({ reads }) => reads !== 'object'),
    stored,
    outOfTime,
  );
  return { aged: reported.map((each, i): Aged => ({ age: ages[i] ?? 'new', ...each })), skipped };
}

function judgeSubject(subject: Subject, review: Review, state: ClusterState, config: Config, budget: Budget): Result {
  const target = targetOf(subject, review, state);
  const actions = rulesInForce(config, target);
  const variables = variablesOf(config);
  const facts = factsOf(subject, review, state, config, budget);
  const { plan } = facts;
  const previous = subject.stored && facts.previous;
  const isSame =
    !subject.passedOver && plan && previous && subject.problems.length === 0 && samePlan(plan, previous, variables);
  const passedOver = isSame ? 'nothing in the plan changes' : subject.passedOver;
  const results = tiersOf(actions).map((rules) => runAndCompare(rules, subject, facts, Boolean(passedOver), review));
  const skipped = results.flatMap((each) => each.skipped);
  // An edit that leaves the plan as it is hears nothing of old faults.
  const aged = results.flatMap((each) => each.aged).filter(({ age }) => !passedOver || age !== 'old');
  const additions = review.tally && plan && !passedOver ? additionsOf({ ...facts, plan }) : undefined;
  if (aged.length === 0) return { findings: [], skipped, passedOver, additions };
  const order = [...actions.keys()];
  aged.sort((a, b) => order.indexOf(a.rule) - order.indexOf(b.rule));

  const warnOnly =
    // A request may be at fault although it changes nothing in its Cluster.
    (subject.request ? undefined : passedOver) ??
    subject.warnOnly ??
    (plan && previous && isStart(plan, previous) ? 'it starts a stopped Cluster' : undefined);
  const { request } = subject;
  const findings = withCauses(aged).flatMap(({ rule, finding, age }) => {
    // An OpsRequest cannot mend the Cluster's old warnings, and has no field to point at for them.
    if (request && age === 'old' && (rule.action !== 'deny' || finding.doubt)) return [];
    const safe = plan && rule.reads !== 'object' ? withoutHarm(finding, { ...facts, plan }) : finding;
    const restated = request && rule.reads !== 'object' ? restate(safe, request.mappings) : safe;
    const indulgence =
      passedOver && rule.reads === 'everything' ? undefined : finding.unwaivable ? passedOver : warnOnly;
    const excuse =
      (finding.refusedAnyway || finding.destructive) && age !== 'unknown' ? undefined : (indulgence ?? EXCUSES[age]);
    return enforce(
      { rule: rule.id, inForce: actions.get(rule) ?? { action: 'audit', unsure: false }, finding: restated, excuse },
      target,
      config,
    );
  });
  return { findings, skipped, additions };
}

const STRONGEST_FIRST = { deny: 0, warn: 1, audit: 2 };

export function judge(review: Review, state: ClusterState, config: Config): Verdict {
  const object = isRecord(review.object) ? review.object : {};
  const metadata = isRecord(object.metadata) ? object.metadata : {};
  const textOf = (value: unknown) => (typeof value === 'string' ? value : '');
  const kind = object.kind === 'OpsRequest' ? 'OpsRequest' : 'Cluster';
  const budget = reviewBudget(state, config);
  const { findings, skipped, passedOver, additions }: Result =
    review.user !== undefined && isOperatorUser(review.user, state, config)
      ? { findings: [], skipped: [], passedOver: 'the operator made this write' }
      : judgeSubject(
          kind === 'Cluster' ? clusterSubject(review, config) : opsSubject(review, state, config),
          review,
          state,
          config,
          budget,
        );
  return {
    kind,
    namespace: textOf(metadata.namespace) || review.namespace,
    name: textOf(metadata.name) || textOf(metadata.generateName),
    allowed: findings.every(({ action }) => action !== 'deny'),
    findings: findings.sort((a, b) => STRONGEST_FIRST[a.action] - STRONGEST_FIRST[b.action]),
    skipped,
    ...(passedOver && { passedOver }),
    ...(additions && { additions }),
    steps: budget.used,
  };
}
