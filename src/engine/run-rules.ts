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

/** One rule's failure, or running out of time, costs only the rules that it touches. */
export function runRules(rules: readonly Rule[], facts: Facts, outOfTime?: () => boolean): Outcome {
  const { state } = facts;
  const reported: Reported[] = [];
  const skipped: Skipped[] = [];
  let running: Rule;
  const skip = (reason: string, degraded = false, error?: unknown) => {
    if (skipped.some((each) => each.rule === running.id && each.reason === reason)) return;
    skipped.push({ rule: running.id, reason, degraded, ...(error !== undefined && { error }) });
  };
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
    ...facts,
  };
  for (running of rules) {
    const before = reported.length;
    try {
      if (outOfTime?.()) skip('time ran out', true);
      else if ((running.revision ?? 1) > state.revision) skip('the snapshot is older than this rule; take a new one');
      else for (const finding of running.check(context)) reported.push({ rule: running, finding });
    } catch (error) {
      // What it found before it threw is not to be trusted.
      reported.length = before;
      skip(`the rule failed (${messageOf(error)}), which is a bug in kbguard`, true, error);
    }
  }
  return { reported, skipped };
}
