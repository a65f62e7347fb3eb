/** Whether two JSON values are equal. It allocates nothing, and parts that they share cost nothing to compare. */
export function sameData(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (Array.isArray(a) || Array.isArray(b)) {
    if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) if (!sameData(a[index], b[index])) return false;
    return true;
  }
  for (const key in a) if (!sameData(a[key as keyof object], b[key as keyof object])) return false;
  for (const key in b) if (!Object.hasOwn(a, key)) return false;
  return true;
}
