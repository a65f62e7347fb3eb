import { choicesNear } from '../../text/nearest.js';
import { quoted } from '../../text/phrases.js';
import type { Rule } from '../rule.js';
import { noteUnknown } from './unresolved.js';

export const configName: Rule = {
  id: 'definition/config-name',
  action: 'deny',
  *check(context) {
    const { components, release } = context.plan;
    if (!release.atLeast(1, 0)) return;
    for (const { name: component, spec, path, definition } of components) {
      if (spec.configs?.length) noteUnknown(context);
      if (!definition || !spec.configs) continue;
      const offered = (definition.spec.configs ?? []).map(({ name }) => name);
      for (const [i, { name }] of spec.configs.entries()) {
        if (!name || offered.includes(name)) continue;
        yield {
          component,
          subject: name,
          path: `${path}.configs[${i}].name`,
          message: `The definition ${definition.metadata.name} has no config template ${quoted(name)}, and the operator stops at that.`,
          fix:
            offered.length > 0 ? `use ${choicesNear(name, offered)}.` : 'remove this entry: the definition has none.',
          // This check was read in 1.0 only.
          doubt: !release.certain || release.atLeast(1, 1),
        };
      }
    }
  },
};
