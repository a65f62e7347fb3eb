// What a proposed number of replicas or shards would do.
import { at, samePath, type FieldPath } from '../../kubernetes/objects/field-path.js';
import { transitions } from '../engines/transitions.js';
import type { Facts } from '../facts.js';
import { runningComponent } from '../updates.js';
import { componentAt, valuesAt } from './fields.js';

const isCount = (path: FieldPath) =>
  ['replicas', 'shards'].includes(String(path.at(-1))) && !path.includes('rollingUpdate');

/** The stored count that `value` would go below, if any. `value` is absent when advice alone gives it. */
export function undercut(
  path: FieldPath,
  value: unknown,
  facts: Facts,
): { written: number; stored: number } | undefined {
  if (!isCount(path)) return undefined;
  const component = componentAt(path, facts);
  if (!runningComponent(facts.previous, component?.name)) return undefined;
  const [written, stored] = valuesAt(path, facts);
  if (typeof written !== 'number' || typeof stored !== 'number') return undefined;
  if (typeof value !== 'number') return written > stored ? undefined : { written, stored };
  // To soften a scale-in that the user asked for is no harm, unless the engine can take none.
  const isFixed = transitions(facts).some(({ after, was }) => after === component && was?.engine.cannot?.scaleIn);
  return value < (isFixed ? stored : Math.min(written, stored)) ? { written, stored } : undefined;
}

/** Whether a component's definition, or its instance templates, rule out so many replicas. */
export function isOutOfBounds(path: FieldPath, value: unknown, facts: Facts): boolean {
  const component = typeof value === 'number' && isCount(path) && componentAt(path, facts);
  if (!component || !samePath(path, at(component.path, 'replicas'))) return false;
  const { minReplicas = 0, maxReplicas = Infinity } = component.definition?.spec.replicasLimit ?? {};
  const inTemplates = (component.spec.instances ?? []).reduce((sum, { replicas }) => sum + replicas, 0);
  return value < Math.max(minReplicas, inTemplates) || value > maxReplicas;
}
