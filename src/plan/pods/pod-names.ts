import { merged, ordinalOf, rangesIn, type Range } from '../../kubeblocks/api/ordinals.js';
import type { PlannedPod } from '../plan.js';
import type { Planning } from '../planning.js';
import type { Shards, Variant } from './variants.js';

// Ordinals are 32-bit. Counting on from a larger number in a malformed manifest might never end.
const isOrdinal = (value: number) => Math.abs(value) < 2 ** 31;

function givenRanges({ shards, template }: Variant): Range[] {
  const ranges = rangesIn((template?.value ?? shards.spec).ordinals);
  return merged(ranges.filter(({ start, end }) => isOrdinal(start) && isOrdinal(end)));
}

/** The given ordinals. The operator stops when they run out; the plan counts on, so that every pod has a name. */
function* within(ranges: Range[]): Generator<number, never> {
  let next = 0;
  for (const { start, end } of ranges) for (next = start; next <= end; next++) yield next;
  for (;;) yield next++;
}

function* outside(ranges: Range[]): Generator<number, never> {
  let next = 0;
  for (const { start, end } of ranges) {
    while (next < start) yield next++;
    next = Math.max(next, end + 1);
  }
  for (;;) yield next++;
}

function take(ordinals: Iterator<number, never>, count: number, isOffline: (ordinal: number) => boolean): number[] {
  const taken: number[] = [];
  while (taken.length < count) {
    const { value } = ordinals.next();
    if (!isOffline(value)) taken.push(value);
  }
  return taken;
}

/** Variants without ordinals of their own take the lowest that nobody lists, in the order of their names. */
function flatOrdinals({ spec }: Shards, variants: Variant[]): Map<Variant, number[]> {
  const offline = new Set(spec.offlineInstances?.map(ordinalOf));
  const free = outside(merged(variants.flatMap(givenRanges)));
  const nameOf = ({ template }: Variant) => template?.value.name ?? '';
  return new Map(
    variants
      .toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1))
      .map((variant) => {
        const given = givenRanges(variant);
        const source = given.length > 0 ? within(given) : free;
        return [variant, take(source, variant.replicas.value, (ordinal) => offline.has(ordinal))];
      }),
  );
}

/** Gives the pods of each of `variants`, workload by workload. */
export function podNamer(planning: Planning, shards: Shards, variants: Variant[]): (variant: Variant) => PlannedPod[] {
  const flat = shards.spec.flatInstanceOrdinal ? flatOrdinals(shards, variants) : undefined;
  const offline = new Set(shards.spec.offlineInstances);
  return (variant) => {
    const stem = variant.template && !flat ? `-${variant.template.value.name}` : '';
    const given = givenRanges(variant);
    return shards.workloads.flatMap((workload) => {
      const prefix = `${planning.name}-${workload}`;
      const ordinals =
        flat?.get(variant) ??
        take(within(given), variant.replicas.value, (ordinal) => offline.has(`${prefix}${stem}-${ordinal}`));
      return ordinals.map((ordinal) => ({
        name: `${prefix}${stem}-${ordinal}`,
        workload,
        suffix: `${stem}-${ordinal}`,
      }));
    });
  };
}
