import type { ComponentDefinition } from '../../kubeblocks/definitions.js';
import { listed, quoted } from '../../text/phrases.js';
import type { Rule } from '../rule.js';

const REFERENCE = /(?<!\$)\$\((KB_\w+)\)/g;
const scanned = new WeakMap<ComponentDefinition, string[]>();

/** The `$(KB_...)` references in a definition's env that it does not define itself. */
function undefinedReferences(definition: ComponentDefinition): string[] {
  let names = scanned.get(definition);
  if (names) return names;
  const { vars = [], runtime } = definition.spec;
  const found = [...runtime.containers, ...(runtime.initContainers ?? [])].flatMap(({ env = [] }) =>
    env
      .flatMap(({ value = '' }) => [...value.matchAll(REFERENCE)].map(([, name = '']) => name))
      .filter((name) => ![...vars, ...env].some((each) => each.name === name)),
  );
  scanned.set(definition, (names = [...new Set(found)]));
  return names;
}

export const removedVariables: Rule = {
  id: 'version/removed-variables',
  action: 'warn',
  *check({ plan }) {
    if (!plan.release.atLeast(1, 0)) return;
    for (const { name: component, definition, spec, path, groups } of plan.components) {
      if (!definition || groups.length === 0) continue;
      const missing = undefinedReferences(definition).filter((name) => !spec.env?.some((each) => each.name === name));
      if (missing.length === 0) continue;
      yield {
        component,
        path: `${path}.componentDef`,
        message: `The definition ${definition.metadata.name} of ${quoted(component)} uses ${listed(missing)}, which KubeBlocks stopped setting in 1.0. The engine would get the unexpanded text.`,
        fix: `have the addon upgraded to a version made for KubeBlocks ${plan.release.line}.`,
        // An envFrom source, which kbguard does not read, may still set them.
        doubt: true,
      };
    }
  },
};
