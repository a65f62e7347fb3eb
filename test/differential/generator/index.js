import { seeded } from '../../support/random.js';
import { CAPACITY_FILTERS } from './capacity.js';
import { Draft } from './draft.js';
import { NEIGHBOUR_FILTERS } from './neighbours.js';
import { NODE_FILTERS } from './nodes.js';
import { POOL_FILTERS } from './pools.js';
import { RELEASE_FILTERS } from './releases.js';
import { SCALE_OUT_WITH_VOLUMES, VOLUME_FILTERS } from './volumes.js';

const FILTERS = [
  ...NODE_FILTERS,
  ...CAPACITY_FILTERS,
  ...NEIGHBOUR_FILTERS,
  ...VOLUME_FILTERS,
  ...RELEASE_FILTERS,
  SCALE_OUT_WITH_VOLUMES,
  ...POOL_FILTERS,
];
export const FILTER_NAMES = FILTERS.map(({ name }) => name);

// The releases that have `schedulingPolicy`, which most filters write.
const RELEASES = ['0.9.5', '1.0.1', '1.0.2', '1.1.0'];

const accepts = (one, other) => (one.onlyWith?.includes(other.name) ?? true) && !one.notWith?.includes(other);
const mixes = (a, b) => a !== b && !(a.group && a.group === b.group) && accepts(a, b) && accepts(b, a);

/** Seeds take the filters in turn, so any run of as many seeds as filters reaches them all. Half add more filters. */
function chooseFilters(seed, random) {
  const chosen = [FILTERS[seed % FILTERS.length]];
  const count = random.pick([1, 1, 1, 1, 2, 2, 2, 3]);
  for (const filter of random.shuffled(FILTERS)) {
    if (chosen.length < count && chosen.every((other) => mixes(filter, other))) chosen.push(filter);
  }
  return FILTERS.filter((filter) => chosen.includes(filter));
}

export function generate(seed) {
  const random = seeded(seed);
  const filters = chooseFilters(seed, random);
  const releases = filters.map((filter) => filter.releases ?? RELEASES);
  const release = random.pick(releases.reduce((common, next) => common.filter((entry) => next.includes(entry))));
  const draft = new Draft({ seed, random, release, roomy: filters.length > 1 });
  // Selectors depend on whether the main component is sharded, so that is settled first.
  const shapesFirst = filters.toSorted((a, b) => (b.group === 'shape') - (a.group === 'shape'));
  for (const filter of shapesFirst) filter.narrow(draft, random);
  // As JSON, which is how each side would get it, and which drops what is undefined.
  return JSON.parse(JSON.stringify({ filters: filters.map(({ name }) => name), ...draft.finish() }));
}
