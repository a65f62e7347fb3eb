// A text costs as much to compare, copy or match as one value for each so many characters.
const CHARACTERS_PER_VALUE = 64;

/** How many values some JSON data holds, lists and mappings included. Work on a manifest is measured in these. */
export function valuesIn(value: unknown): number {
  if (typeof value === 'string') return 1 + Math.floor(value.length / CHARACTERS_PER_VALUE);
  if (typeof value !== 'object' || value === null) return value === undefined ? 0 : 1;
  let size = 1;
  for (const key in value) size += Math.floor(key.length / CHARACTERS_PER_VALUE) + valuesIn(value[key as keyof object]);
  return size;
}
