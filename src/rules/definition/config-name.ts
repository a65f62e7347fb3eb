import { at } from '../../kubernetes/objects/field-path.js';
import { choicesNear } from '../../util/nearest.js';
import { quoted } from '../../util/phrases.js';
import type { Rule } from '../rule.js';
import { noteUnknown } from './unresolved.js';

export const configName: Rule = {
  id: 'definition/config-name',
  action: 'deny',
  restsOn: 'stallsOnUnknownConfigName',
  *check(context) {
    const { components } = context.plan;

    for (const { name: component, spec, path, definition } of components) {
      if (spec.configs?.length) noteUnknown(context);
      if (!definition || !spec.configs) continue;
      const offered = (definition.spec.configs ?? []).map(({ name }) => name);
      for (const [i, { name }] of spec.configs.entries()) {
        if (!name || offered.includes(name)) continue;
        yield {
          component,
          subject: name,
          path: at(path, 'configs', i, 'name'),
          message: `The definition ${definition.metadata.name} has no config template ${quoted(name)}, and the operator stops at that.`,
          fix:
            offered.length > 0 ? `use ${choicesNear(name, offered)}.` : 'remove this entry: the definition has none.',
        };
      }
    }
  },
};
