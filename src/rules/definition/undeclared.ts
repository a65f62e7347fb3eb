// Several lists of a component name things that its definition must declare.
import type { ComponentDefinition } from '../../kubeblocks/api/definitions.js';
import type { ComponentPlan } from '../../plan/plan.js';
import { choicesNear } from '../../util/nearest.js';
import type { RuleContext } from '../rule.js';
import { definitionsApply, noteUnknown } from './unresolved.js';

type Field = 'configs' | 'services' | 'systemAccounts' | 'enabledLogs';
export type Defined = ComponentPlan & { definition: ComponentDefinition };

/** The components that write `field`, and whose definition is known. */
export function componentsWith(context: RuleContext, field: Field): Defined[] {
  const writing = context.plan.components.filter(({ spec }) => spec[field]?.length);
  if (writing.length === 0 || !definitionsApply(context.plan)) return [];
  noteUnknown(context);
  return writing.filter((each): each is Defined => each.definition !== undefined);
}

/** The written names that are not declared, each with its place in the list and what to write instead. */
export function* undeclared(
  written: (string | undefined)[] = [],
  declared: { name: string }[] = [],
): Iterable<{ name: string; index: number; fix: string }> {
  const offered = declared.map(({ name }) => name);
  for (const [index, name] of written.entries()) {
    if (!name || offered.includes(name)) continue;
    const fix =
      offered.length > 0 ? `use ${choicesNear(name, offered)}.` : 'remove this entry: the definition has none.';
    yield { name, index, fix };
  }
}
