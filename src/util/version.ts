/** major, minor, patch */
export type Numbers = readonly [number, number, number];

export interface Version {
  /** Without a leading `v`. */
  text: string;
  numbers: Numbers;
  prerelease: boolean;
}

const VERSION = /^v?((\d{1,9})\.(\d{1,9})(?:\.(\d{1,9}))?(-[\w.-]+)?)(?:\+[\w.-]+)?$/;

/** Reads `1.0.2`, `v0.9.0-beta.27` or `1.0`. */
export function parseVersion(written: string | undefined): Version | undefined {
  if (written === undefined) return undefined;
  const [, text, major, minor, patch, prerelease] = VERSION.exec(written.trim()) ?? [];
  if (!text) return undefined;
  return { text, numbers: [Number(major), Number(minor), Number(patch ?? 0)], prerelease: Boolean(prerelease) };
}

export function compareNumbers(a: Numbers, b: Numbers): number {
  return a[0] - b[0] || a[1] - b[1] || a[2] - b[2];
}

/** Such as `0.9`. */
export function lineOf({ numbers }: Pick<Version, 'numbers'>): string {
  return `${numbers[0]}.${numbers[1]}`;
}

/** Undefined if the version is not known. A suffix such as `-eks-1a2b` or `+k3s1` plays no part. */
export function isAtLeast(written: string | undefined, least: string): boolean | undefined {
  const [version, bound] = [parseVersion(written), parseVersion(least)];
  return version && bound && compareNumbers(version.numbers, bound.numbers) >= 0;
}
