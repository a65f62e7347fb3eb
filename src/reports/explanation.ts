import picocolors from 'picocolors';
import { nearestRule } from '../config/nearest-rule.js';
import { RULE_IDS, RULES } from '../rules/index.js';
import type { AnyRule } from '../rules/rule.js';
import { InputError } from '../util/errors.js';
import { ruleDoc } from './rule-docs.js';

const EXAMPLE_TITLES = { state: 'With this in the cluster:', failing: 'This is flagged:', passing: 'This passes:' };

const indented = (text: string) => text.trimEnd().replace(/^(?=.)/gm, '    ');

function listOf(rules: readonly AnyRule[]): string {
  const width = Math.max(...rules.map(({ id }) => id.length));
  const rows = rules.map(({ id, action }) => `${id.padEnd(width)}  ${action}  ${ruleDoc(id)?.summary ?? ''}`);
  return [...rows.sort(), '', 'More about one, and how to waive it: kbguard explain RULE'].join('\n');
}

function waysToWaive(id: string): [string, string][] {
  const annotations = `metadata:\n  annotations:\n    kbguard.io/skip: ${id}\n    kbguard.io/skip-reason: why it is safe here`;
  const exception = `exceptions:\n  - rules: [${id}]\n    namespaces: [dev-*]\n    reason: why it is safe there`;
  return [
    ['To waive it for one Cluster and its OpsRequests, unless the configuration forbids that:', annotations],
    ['To waive it for many, in the file given to --config:', exception],
    ['To change its action everywhere (deny, warn, audit or off), in the same file:', `rules:\n  ${id}: audit`],
  ];
}

function pageOf({ id, action }: AnyRule, bold: (text: string) => string): string {
  const { prose = '', examples = {} } = ruleDoc(id) ?? {};
  const shown = Object.entries(EXAMPLE_TITLES).flatMap(([name, title]): [string, string][] =>
    examples[name] ? [[title, examples[name]]] : [],
  );
  const blocks = [...shown, ...waysToWaive(id)].map(([title, yaml]) => `${bold(title)}\n\n${indented(yaml)}`);
  return [`${bold(id)} (default action: ${action})`, prose, ...blocks].join('\n\n');
}

/** Every rule in a line each, a policy's rules, or the page of one rule. */
export function explanation(written: string | undefined, colour = false): string {
  if (written === undefined) return listOf(RULES);
  // An id copied from a message may come with its brackets.
  const wanted = written.replace(/^\[|[\]/]$/g, '');
  const rule = RULES.find(({ id }) => id === wanted);
  if (rule) return pageOf(rule, picocolors.createColors(colour).bold);
  const policy = RULES.filter(({ id }) => id.startsWith(`${wanted}/`));
  if (policy.length > 0) return listOf(policy);
  throw new InputError(
    `there is no rule "${written}". Did you mean ${nearestRule(wanted, RULE_IDS)}? "kbguard explain" lists them all.`,
  );
}
