// Requirements as sets and ranges of a label's values, for nodes whose labels are not settled yet.
import type { Requirement } from '../../kubernetes/objects/pod-spec.js';
import { memo } from '../../util/memo.js';
import { listed } from '../../util/phrases.js';
import { satisfies } from '../selectors.js';

/** Requirements by label. Labels that say the same, as a CSI driver's zone label and the zone do, share one key. */
export type Constraints = ReadonlyMap<string, readonly Requirement[]>;

export const oneOf = (key: string, ...values: string[]): Requirement => ({ key, operator: 'In', values });

export function constrain(
  base: Constraints,
  requirements: readonly Requirement[],
  canonical: (key: string) => string,
): Constraints {
  const added = new Map<string, Requirement[]>();
  for (const each of requirements) memo(added, canonical(each.key), (key) => [...(base.get(key) ?? [])]).push(each);
  return new Map([...base, ...added]);
}

export function allows(requirements: readonly Requirement[] = [], value: string | undefined): boolean {
  return requirements.every((requirement) => satisfies(value, requirement));
}

/** The values that are left, if some requirement lists them. */
export function listedValues(requirements: readonly Requirement[] = []): string[] | undefined {
  const [first, ...others] = requirements.filter(({ operator }) => operator === 'In');
  if (!first) return undefined;
  const excluded = new Set(requirements.flatMap(({ operator, values = [] }) => (operator === 'NotIn' ? values : [])));
  const lists = others.map(({ values }) => new Set(values));
  const rest = requirements.filter(({ operator }) => !operator.endsWith('In'));
  return [...new Set(first.values)].filter(
    (value) => !excluded.has(value) && lists.every((list) => list.has(value)) && allows(rest, value),
  );
}

/** The least and the most that a numeric label can be. */
export function rangeOf(requirements: readonly Requirement[] = []): [number, number] {
  const numbers = listedValues(requirements)?.map(Number);
  if (numbers && !numbers.some(Number.isNaN)) {
    return [numbers.reduce((a, b) => Math.min(a, b), Infinity), numbers.reduce((a, b) => Math.max(a, b), -Infinity)];
  }
  let [least, most] = [0, Infinity];
  for (const { operator, values = [] } of requirements) {
    const bound = Number(values[0]);
    if (operator === 'Gt' || operator === 'Gte') least = Math.max(least, operator === 'Gt' ? bound + 1 : bound);
    if (operator === 'Lt' || operator === 'Lte') most = Math.min(most, operator === 'Lt' ? bound - 1 : bound);
  }
  return [least, most];
}

export function allowsSomeValue(requirements: readonly Requirement[] = []): boolean {
  if (requirements.some(({ operator }) => operator === 'DoesNotExist')) return false;
  const [least, most] = rangeOf(requirements);
  return listedValues(requirements)?.length !== 0 && least <= most;
}

/** Whether some value meets them all, or a node without the label does. */
export function canBeMet(requirements: readonly Requirement[]): boolean {
  return allowsSomeValue(requirements) || allows(requirements, undefined);
}

/** `pool=databases`, `kubernetes.io/arch In [amd64, arm64]`. */
export function describeRequirements(requirements: readonly Requirement[]): string {
  const texts = requirements.map(({ key, operator, values = [] }) => {
    if (operator === 'In' && values.length === 1) return `${key}=${values[0]}`;
    const shown = values.length > 5 ? [...values.slice(0, 4), `${values.length - 4} more`] : values;
    return `${key} ${operator} ${operator.endsWith('In') ? `[${shown.join(', ')}]` : values.join()}`.trim();
  });
  return listed(texts, 'and', 3);
}
