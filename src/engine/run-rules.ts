import { messageOf } from '../errors.js';
import type { Finding, Rule, RuleContext } from '../rules/rule.js';
import type { Knowledge, Scope } from '../state/coverage.js';
import type { Kind } from '../state/kinds.js';
import type { Skipped } from './verdict.js';

export type Facts = Omit<RuleContext, 'needs' | 'trusts' | 'skip'>;

export interface Reported {
  rule: Rule;
  finding: Finding;
}

export interface Outcome {
  reported: Reported[];
  skipped: Skipped[];
}

function whyNot(kind: Kind, knowledge: Knowledge, scope?: Scope): string {
  if (knowledge === 'stale') return `kbguard's view of ${kind} objects is out of date`;
  if (knowledge === 'forbidden') return `kbguard may not list ${kind} objects`;
  const where = scope?.namespace ? ` for the namespace ${scope.namespace}` : '';
  return `the state holds no ${kind}${scope?.name ? ` ${scope.name}` : ''}${where}`;
}

function runRule(rule: Rule, facts: Facts, { reported, skipped }: Outcome): void {
  const { state } = facts;
  const skip = (reason: string, degraded = false, error?: unknown) => {
    if (skipped.some((each) => each.rule === rule.id && each.reason === reason)) return;
    skipped.push({ rule: rule.id, reason, degraded, ...(error !== undefined && { error }) });
  };
  if ((rule.revision ?? 1) > state.revision) return skip('the snapshot is older than this rule; take a new one');
  const context: RuleContext = {
    skip: (reason) => skip(reason),
    needs(kind, scope) {
      const knowledge = state.knowledge(kind, scope);
      if (knowledge !== 'known') skip(whyNot(kind, knowledge, scope), knowledge !== 'unknown');
      return knowledge === 'known';
    },
    trusts: (...kinds) =>
      kinds.every((kind) => {
        const failure = state.failure(kind);
        if (failure) skip(whyNot(kind, failure), true);
        return !failure;
      }),
    // Last, because V8 is ten times slower to add fields after a spread.
    ...facts,
  };
  try {
    // Collected first, so that a rule that throws half-way reports nothing.
    for (const finding of [...rule.check(context)]) reported.push({ rule, finding });
  } catch (error) {
    skip(`the rule failed (${messageOf(error)}), which is a bug in kbguard`, true, error);
  }
}

/** One rule's failure, or running out of time, costs only the rules that it touches. */
export function runRules(rules: readonly Rule[], facts: Facts, outOfTime?: () => boolean): Outcome {
  const outcome: Outcome = { reported: [], skipped: [] };
  for (const rule of rules) {
    if (outOfTime?.()) outcome.skipped.push({ rule: rule.id, reason: 'time ran out', degraded: true });
    else runRule(rule, facts, outcome);
  }
  return outcome;
}
