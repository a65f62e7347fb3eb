// Values for a generated Cluster. Most are ordinary. A few are odd, and only the API server says which of those it takes.
import { seeded, times } from '../../support/random.js';

const CHARACTERS = [...'aZ0-_./ :=é$'];

/** Each of the values that `choose` is asked for is odd with the given probability. */
export function valuesOf(seed, oddness) {
  const random = seeded(seed);
  const { between, chance, pick } = random;

  function mistyped(text) {
    const at = pick([0, text.length, between(0, text.length)]);
    return pick([
      () => text.slice(0, at) + pick(CHARACTERS) + text.slice(at),
      () => text.slice(0, at) + text.slice(at + 1),
      () => text.padEnd(pick([15, 16, 63, 64, 253, 254]), 'x'),
      () => text.toUpperCase(),
    ])();
  }

  const isOdd = () => chance(oddness);
  const choose = (usual, odd) => pick(isOdd() ? odd : usual);
  return {
    ...random,
    isOdd,
    choose,
    /** As `choose`, and an odd one may also be an ordinary one mistyped. */
    text(usual, odd = []) {
      if (!isOdd()) return pick(usual);
      const written = usual.filter(Boolean);
      return odd.length > 0 && chance(0.5) ? pick(odd) : mistyped(pick(written));
    },
    maybe: (make, probability = 0.5) => (chance(probability) ? make() : undefined),
    upTo: (most, make) => times(between(1, most), make),
  };
}
