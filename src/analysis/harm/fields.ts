// What stands at the field that a fix would change.
import { isWithin, type FieldPath } from '../../kubernetes/objects/field-path.js';
import { isRecord } from '../../kubernetes/objects/shape.js';
import type { Facts } from '../facts.js';

export const componentAt = (path: FieldPath, { plan }: Facts) =>
  plan.components.find((each) => !each.implied && isWithin(path, each.sharding?.path ?? each.path));

/** A field's value in the manifest and in the stored Cluster, whose lists may be in another order. */
export function valuesAt(path: FieldPath, { plan, previous }: Facts): [unknown, unknown] {
  const fieldOf = (value: unknown, key: string) => (isRecord(value) ? value[key] : undefined);
  const entriesOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  let [written, stored]: unknown[] = [plan.cluster, previous?.cluster];
  for (const step of path) {
    written = typeof step === 'string' ? fieldOf(written, step) : entriesOf(written)[step];
    const name = fieldOf(written, 'name');
    stored =
      typeof step === 'string'
        ? fieldOf(stored, step)
        : entriesOf(stored).find((each) => fieldOf(each, 'name') === name);
  }
  return [written, stored];
}
