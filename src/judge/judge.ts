// The one judge behind the webhook and the CLI: review in, verdict out.
import { additionsOf } from '../analysis/quota/tally.js';
import type { Config } from '../config/config.js';
import { variablesRead } from '../config/engines.js';
import { isRecord } from '../kubernetes/objects/shape.js';
import { samePlan } from '../plan/changes.js';
import { isOperatorUser } from '../plan/operator/operators.js';
import { requestLimits } from '../rules/manifest/limits.js';
import type { Finding, ObjectFacts } from '../rules/rule.js';
import type { ClusterState } from '../state/cluster-state.js';
import { namespaceLabelsOf } from '../state/namespace-labels.js';
import type { Budget } from '../util/budget.js';
import { derivedFrom } from '../util/memo.js';
import { rulesInForce, type RulesInForce } from './actions.js';
import { withCauses } from './causes.js';
import { enforce } from './enforce.js';
import { excuses } from './excuses.js';
import { factsOf } from './facts.js';
import { withoutHarm } from './harmless.js';
import { withAges, type Aged } from './old-against-new.js';
import { opsSubject } from './ops-subject.js';
import { restate } from './restate.js';
import { reviewBudget } from './review-budget.js';
import { runRules } from './run-rules.js';
import { selectRules, type Selection } from './selection.js';
import { clusterSubject, type Subject } from './subject.js';
import type { Review, Verdict } from './verdict.js';
import type { Waivable } from './waivers.js';

type Result = Pick<Verdict, 'findings' | 'skipped' | 'passedOver' | 'additions'>;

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

/** Why the plan need not be judged, if it need not. */
function whyPassedOver({ passedOver, stored, problems }: Subject, { plan, previous, config }: ObjectFacts) {
  if (passedOver || !stored || !plan || !previous || problems.length > 0) return passedOver;
  return samePlan(plan, previous, variablesOf(config)) ? 'nothing in the plan changes' : undefined;
}

/** A finding about the plan, as its reader gets it: with no harmful remedy, and in an OpsRequest's own fields. */
function forReader({ rule, finding }: Aged, facts: ObjectFacts): Finding {
  if (rule.reads === 'object') return finding;
  const { plan, request } = facts;
  const safe = plan ? withoutHarm(finding, { ...facts, plan }) : finding;
  return request ? restate(safe, request.mappings) : safe;
}

function isWorthSaying({ rule, finding, age }: Aged, { request }: Subject): boolean {
  // An OpsRequest cannot mend the Cluster's old warnings, and has no field to point at for them.
  return !request || age !== 'old' || (rule.action === 'deny' && !finding.doubt);
}

function onlyRequestLimits(inForce: RulesInForce): Selection {
  const reason = "the request is beyond kbguard's limits";
  const others = [...inForce.keys()].filter((rule) => rule !== requestLimits);
  return {
    tiers: inForce.has(requestLimits) ? [[requestLimits]] : [],
    skipped: others.map(({ id }) => ({ rule: id, reason, degraded: false })),
  };
}

function judgeSubject(subject: Subject, review: Review, state: ClusterState, config: Config, budget: Budget): Result {
  const target = targetOf(subject, review, state);
  const inForce = rulesInForce(config, target);
  const facts = factsOf(subject, review, state, config, budget);
  const passedOver = whyPassedOver(subject, facts);

  const selection = subject.isOversized
    ? onlyRequestLimits(inForce)
    : selectRules(inForce, subject, facts, passedOver !== undefined);
  const skipped = [...selection.skipped];
  let aged: Aged[] = [];
  for (const rules of selection.tiers) {
    const results = runRules(rules, facts, review.outOfTime);
    skipped.push(...results.skipped);
    aged = aged.concat(withAges(results.reported, rules, subject, facts, review.outOfTime));
  }
  // An edit that leaves the plan as it is hears nothing of old faults.
  if (passedOver) aged = aged.filter(({ age }) => age !== 'old');
  const { plan } = facts;
  const additions = review.tally && plan && !passedOver ? additionsOf({ ...facts, plan }) : undefined;
  if (aged.length === 0) return { findings: [], skipped, passedOver, additions };

  const order = [...inForce.keys()];
  const excuseOf = excuses(subject, facts, passedOver);
  const findings = withCauses(aged.sort((a, b) => order.indexOf(a.rule) - order.indexOf(b.rule)))
    .filter((each) => isWorthSaying(each, subject))
    .map((each) => {
      const { rule } = each;
      const configured = inForce.get(rule) ?? { action: 'audit', unsure: false };
      const finding = forReader(each, facts);
      return enforce({ rule: rule.id, inForce: configured, finding, excuse: excuseOf(each) }, target, config);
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
