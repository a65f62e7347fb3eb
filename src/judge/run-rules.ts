import { isHidden } from '../analysis/tenancy.js';
import { answer, likely, type Release } from '../kubeblocks/releases/release.js';
import type { AnyRule, Finding, ObjectContext, ObjectFacts, RuleContext } from '../rules/rule.js';
import type { Knowledge, Scope } from '../state/coverage.js';
import type { Kind } from '../state/kinds.js';
import { OverBudget } from '../util/budget.js';
import { messageOf } from '../util/errors.js';
import type { Skipped } from './verdict.js';

export interface Reported {
  rule: AnyRule;
  finding: Finding;
}

export interface RuleResults {
  reported: Reported[];
  skipped: Skipped[];
}

/** Of one rule. Each is worded, compared and reported outside the budget, and a manifest may have 60,000. */
export const MOST_FINDINGS = 2048;

function whyNot(kind: Kind, knowledge: Knowledge, scope?: Scope): string {
  if (knowledge === 'stale') return `kbguard's view of ${kind} objects is out of date`;
  if (knowledge === 'forbidden') return `kbguard may not list ${kind} objects`;
  const where = scope?.namespace ? ` for the namespace ${scope.namespace}` : '';
  return `the state holds no ${kind}${scope?.name ? ` ${scope.name}` : ''}${where}`;
}

const hasPlan = (context: ObjectContext): context is RuleContext => context.plan !== undefined;

function findingsOf(rule: AnyRule, context: ObjectContext): Iterable<Finding> {
  if (rule.reads === 'object') return rule.check(context);
  return hasPlan(context) ? rule.check(context) : [];
}

/** Holds a finding to what the release is known to do: dropped where that is not likely, doubted where it is unsure. */
function onRelease(release: Release, rule: AnyRule, finding: Finding): Finding | undefined {
  const premises = [rule.restsOn, finding.restsOn].filter((behaviour) => behaviour !== undefined);
  if (!premises.every((behaviour) => likely(release, behaviour))) return undefined;
  return premises.every((behaviour) => answer(release, behaviour) === 'yes') ? finding : { ...finding, doubt: true };
}

/** One rule's failure, or running out of time, costs only the rules that it touches. */
export function runRules(rules: readonly AnyRule[], facts: ObjectFacts, outOfTime?: () => boolean): RuleResults {
  const { state } = facts;
  const reported: Reported[] = [];
  const skipped: Skipped[] = [];
  let running: AnyRule;
  const skip = (reason: string, cause?: Skipped['cause'], error?: unknown) => {
    if (skipped.some((each) => each.rule === running.id && each.reason === reason)) return;
    skipped.push({
      rule: running.id,
      reason,
      degraded: cause !== undefined,
      cause,
      ...(error !== undefined && { error }),
    });
  };
  const context: ObjectContext = {
    skip: (reason) => skip(reason),
    giveUp: (reason) => skip(reason, 'steps'),
    fail: (reason) => skip(reason, 'error'),
    needs(kind, scope) {
      if (scope?.namespace && isHidden(facts, scope.namespace)) {
        skip('the configuration hides other namespaces');
        return false;
      }
      const knowledge = state.knowledge(kind, scope);
      if (knowledge !== 'known') skip(whyNot(kind, knowledge, scope), knowledge === 'unknown' ? undefined : knowledge);
      return knowledge === 'known';
    },
    trusts: (...kinds) =>
      kinds.every((kind) => {
        const failure = state.failure(kind);
        if (failure) skip(whyNot(kind, failure), failure);
        return !failure;
      }),
    ...facts,
  };
  for (running of rules) {
    const before = reported.length;
    try {
      if (outOfTime?.()) skip('time ran out', 'time');
      else if ((running.revision ?? 1) > state.revision) skip('the snapshot is older than this rule; take a new one');
      else {
        for (const found of findingsOf(running, context)) {
          const finding = onRelease(facts.owner.release, running, found);
          if (!finding) continue;
          // What harms other tenants must not hide behind a flood.
          if (reported.length - before >= MOST_FINDINGS && !finding.unwaivable) {
            skip(`it stopped after ${MOST_FINDINGS} findings`, 'steps');
            break;
          }
          reported.push({ rule: running, finding });
        }
      }
    } catch (error) {
      // What it found before it threw is not to be trusted.
      reported.length = before;
      if (error instanceof OverBudget)
        skip('the Cluster is too complex for the work that one review may take', 'steps');
      else skip(`the rule failed (${messageOf(error)}), which is a bug in kbguard`, 'error', error);
    }
  }
  return { reported, skipped };
}
