import { stemOf } from '../../kubeblocks/patterns.js';
import { counted } from '../../text/phrases.js';
import { about, distinct, membersOf, replicasPath } from '../groups.js';
import type { Finding, Rule, RuleContext } from '../rule.js';
import { knownGroups, type KnownGroup } from './recognise.js';

function votes({ component, role }: KnownGroup): boolean {
  const { quorum = false } = role.engine;
  if (typeof quorum === 'boolean') return quorum;
  const { name, spec } = component;
  return quorum.includes(spec.componentDefRef ?? name) || quorum.includes(stemOf(spec.componentDef ?? ''));
}

function* findings(context: RuleContext): Iterable<Finding> {
  for (const entry of knownGroups(context)) {
    const { component, group, role } = entry;
    const members = membersOf(component.groups, group);
    if (members % 2 !== 0 || !votes(entry)) continue;
    const survived = members / 2 - 1;
    const path = replicasPath(entry);
    yield {
      ...about(entry, path),
      message:
        `${role.engine.title} needs a majority, so the ${members} replicas of "${component.name}" survive ` +
        `${survived === 0 ? 'no failure' : counted(survived, 'failure')}, just as ${members - 1} would.`,
      fix: `set replicas to ${members + 1} or ${members - 1}.`,
      suggestion: { path, value: members + 1 },
      doubt: role.doubt,
    };
  }
}

export const evenQuorum: Rule = {
  id: 'engine/even-quorum',
  action: 'warn',
  check: (context) => distinct(findings(context)),
};
