const STEP = /\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|[^.[\]]+/g;

/** Takes apart a path as reports write it. */
export function stepsOf(path) {
  return [...path.matchAll(STEP)].map(([word, index, quoted]) =>
    index ? Number(index) : quoted ? JSON.parse(quoted) : word,
  );
}
