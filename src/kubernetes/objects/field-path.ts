/** A mapping's key, or a list's index. */
export type Step = string | number;

/** Where a value is in an object: `['spec', 'componentSpecs', 0, 'replicas']`. */
export type FieldPath = readonly Step[];

export function at(path: FieldPath, ...steps: Step[]): FieldPath {
  return [...path, ...steps];
}

/** Whether `path` is `ancestor`, or lies under it. */
export function isWithin(path: FieldPath, ancestor: FieldPath): boolean {
  return ancestor.length <= path.length && ancestor.every((step, i) => step === path[i]);
}

export function samePath(a: FieldPath, b: FieldPath): boolean {
  return a.length === b.length && isWithin(a, b);
}

/** `spec.componentSpecs[0].replicas`. A key that is not a plain word is quoted: `metadata.labels["a.b/c"]`. */
export function formatPath(path: FieldPath): string {
  return path.reduce<string>((text, step) => {
    if (typeof step === 'number' || !/^[\w-]+$/.test(step)) return `${text}[${JSON.stringify(step)}]`;
    return text ? `${text}.${step}` : step;
  }, '');
}
