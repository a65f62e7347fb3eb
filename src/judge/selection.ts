// Which rules run on an object, and in which order.
import { LRUCache } from 'lru-cache';
import { addFeaturesOfPlan, type Feature } from '../analysis/features.js';
import { likely } from '../kubeblocks/releases/release.js';
import type { AnyRule, ObjectFacts } from '../rules/rule.js';
import { SNAPSHOT_REVISION } from '../state/cluster-state.js';
import { derivedFrom, memo } from '../util/memo.js';
import type { RulesInForce } from './actions.js';
import type { Subject } from './subject.js';
import { NO_SOUND_PLAN, type Skipped } from './verdict.js';

export interface Selection {
  /** The search for a placement may use up a review's steps and time, so every other rule has its say before it. */
  tiers: AnyRule[][];
  skipped: Skipped[];
}

const searches = ({ id }: AnyRule) => id.startsWith('scheduling/');

function select(inForce: RulesInForce, facts: ObjectFacts, runs: (rule: AnyRule) => boolean, why?: string): Selection {
  const { kind, operation, owner } = facts;
  const applies = ({ kinds, operations, restsOn }: AnyRule) =>
    (kinds?.includes(kind) ?? true) &&
    (operations?.includes(operation) ?? true) &&
    (!restsOn || likely(owner.release, restsOn));
  const rules = [...inForce.keys()];
  const running = rules.filter((rule) => runs(rule) && applies(rule));
  return {
    tiers: [running.filter((rule) => !searches(rule)), running.filter(searches)],
    skipped: why
      ? rules.filter((rule) => !runs(rule)).map(({ id }) => ({ rule: id, reason: why, degraded: false }))
      : [],
  };
}

/** Those of the stored Cluster count too, since a rule may speak of what an update takes away. */
function featuresOf(facts: ObjectFacts): Set<Feature> | undefined {
  // An older snapshot may have cut a feature from its Clusters.
  if (facts.state.revision < SNAPSHOT_REVISION) return undefined;
  const features = new Set<Feature>();
  if (facts.request) features.add('request');
  if (facts.schemaProblems.length > 0) features.add('schemaProblem');
  if (facts.kbcliVersion) features.add('kbcliVersion');
  const { plan, previous } = facts;
  try {
    if (plan) addFeaturesOfPlan(features, { ...facts, plan });
    if (previous && previous !== plan) addFeaturesOfPlan(features, { ...facts, plan: previous });
  } catch {
    // Every rule then runs, so that the failure costs, and is reported by, only the rules that it touches.
    return undefined;
  }
  return features;
}

const selectionsOf = derivedFrom<RulesInForce, LRUCache<string, Selection>>(() => new LRUCache({ max: 256 }));

/** The rules that can speak of a sound plan. Clusters with the same features share the answer. */
function forPlan(inForce: RulesInForce, facts: ObjectFacts): Selection {
  const features = featuresOf(facts);
  if (!features) return select(inForce, facts, () => true);
  const key = [facts.kind, facts.operation, ...facts.owner.release.numbers, ...features].join();
  return memo(selectionsOf(inForce), key, () =>
    select(inForce, facts, ({ onlyWith }) => onlyWith?.some((feature) => features.has(feature)) ?? true),
  );
}

/** `passedOver`: the plan need not be judged. Rules that lack a sound plan for another reason are noted as skipped. */
export function selectRules(
  inForce: RulesInForce,
  subject: Subject,
  facts: ObjectFacts,
  passedOver: boolean,
): Selection {
  const only = (reads: AnyRule['reads'][], why?: string) =>
    select(inForce, facts, (rule) => reads.includes(rule.reads), why);
  const isTooLarge = facts.plan?.exceededLimit !== undefined;
  if (passedOver) {
    const isEdit = subject.stored && !subject.cluster?.metadata.deletionTimestamp && !isTooLarge;
    return only(isEdit ? ['object', 'everything'] : ['object']);
  }
  if (subject.problems.length > 0) return only(['object'], NO_SOUND_PLAN.malformed);
  if (isTooLarge) return only(['object', 'size'], NO_SOUND_PLAN.tooLarge);
  return forPlan(inForce, facts);
}
