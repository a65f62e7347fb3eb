// What would part a running database from its data.
import { stemOf } from '../../kubeblocks/api/patterns.js';
import type { Edit } from '../../kubernetes/objects/edit.js';
import { offerOf } from '../../plan/definitions/catalog.js';
import type { ComponentPlan } from '../../plan/plan.js';
import type { Facts } from '../facts.js';
import { majorOf, runningComponent } from '../updates.js';
import { componentAt, valuesAt } from './fields.js';

/** The claim template that an edit would rename or remove, if the stored pods mount it. */
export function droppedClaim({ op, path }: Edit, facts: Facts): string | undefined {
  const namePath = op === 'remove' && typeof path.at(-1) === 'number' ? [...path, 'name'] : path;
  if (namePath.at(-1) !== 'name' || namePath.at(-3) !== 'volumeClaimTemplates') return undefined;
  const [, stored] = valuesAt(namePath, facts);
  const groups = runningComponent(facts.previous, componentAt(path, facts)?.name)?.groups ?? [];
  const mounts = groups.flatMap(({ pod }) => pod.containers.flatMap(({ volumeMounts = [] }) => volumeMounts));
  return mounts.find(({ name }) => name === stored)?.name;
}

/**
 * Sorts the words that name an installed definition, or a version that the component could be given, by whether the
 * running component would stay with its engine and major version.
 */
export function choicesAmong(words: string[], running: ComponentPlan, asked: ComponentPlan, { plan, state }: Facts) {
  const isSameEngine = (name: string) => stemOf(name) === stemOf(running.definition?.metadata.name ?? '');
  const isSameMajor = (version: string) => majorOf(version) === majorOf(running.serviceVersion);
  const versions = new Set(
    plan.unresolved.flatMap((each) =>
      each.cause === 'no-version' && each.component === running.name ? each.offered : [],
    ),
  );
  const choices = { same: [] as string[], other: [] as string[] };
  for (const word of new Set(words)) {
    const definition = state.get('ComponentDefinition', word);
    if (!definition && !versions.has(word)) continue;
    const isSame = definition
      ? isSameEngine(word) && offerOf(state, definition).versions.some(isSameMajor)
      : isSameMajor(word) && asked.candidates.some(({ metadata }) => isSameEngine(metadata.name));
    choices[isSame ? 'same' : 'other'].push(word);
  }
  return choices;
}
