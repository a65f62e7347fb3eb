/** Seeded choices (mulberry32), so that a seed names one generated case for good. */
export function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  function fraction() {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
  const between = (low, high) => low + Math.floor(fraction() * (high - low + 1));
  const pick = (choices) => choices[between(0, choices.length - 1)];
  const chance = (probability) => fraction() < probability;
  const shuffled = (items) =>
    items
      .map((item) => ({ item, order: fraction() }))
      .sort((a, b) => a.order - b.order)
      .map(({ item }) => item);
  return {
    between,
    pick,
    chance,
    shuffled,
    /** Each item with the given probability. */
    some: (items, probability) => items.filter(() => chance(probability)),
    hex: (length) => Array.from({ length }, () => between(0, 15).toString(16)).join(''),
  };
}

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
