export type Step = string | number;

const STEP = /\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|[^.[\]]+/g;

/** Takes apart a path that `childPath` joined. */
export function stepsOf(path: string): Step[] {
  return [...path.matchAll(STEP)].map(([word, index, quoted]) => {
    if (index !== undefined) return Number(index);
    return quoted === undefined ? word : (JSON.parse(quoted) as string);
  });
}
