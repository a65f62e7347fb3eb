import { ACTIONS, type Action, type Config, type Policy } from '../config/config.js';
import { RULES } from '../rules/index.js';
import type { AnyRule } from '../rules/rule.js';

export function weakest<A extends Action>(...actions: [A, ...A[]]): A {
  return actions.reduce((a, b) => (ACTIONS.indexOf(a) <= ACTIONS.indexOf(b) ? a : b));
}

/** What a rule's proven findings do: its own action, under the ceilings of its policy and of the mode. */
export function actionOf(rule: AnyRule, config: Config): Action {
  const policy = rule.id.slice(0, rule.id.indexOf('/')) as Policy;
  return weakest(config.rules[rule.id] ?? rule.action, config.policies[policy], config.mode);
}

export function rulesInForce(config: Config): Map<AnyRule, Exclude<Action, 'off'>> {
  const inForce = new Map<AnyRule, Exclude<Action, 'off'>>();
  for (const rule of RULES) {
    const action = actionOf(rule, config);
    if (action !== 'off') inForce.set(rule, action);
  }
  return inForce;
}
