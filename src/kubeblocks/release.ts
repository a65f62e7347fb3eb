/** major, minor, patch */
type Numbers = readonly [number, number, number];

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

/** The KubeBlocks release that a Cluster is judged by. */
export class Release {
  constructor(
    readonly numbers: Numbers,
    /** Absent when the release is only inferred from the manifest. */
    readonly installed: Version | undefined,
    /**
     * False for an inferred release, a pre-release (which may behave like either neighbour) and an unclear owner.
     * What holds only for some releases must then be reported with `doubt`.
     */
    readonly certain: boolean,
  ) {}

  get line(): string {
    return lineOf(this);
  }

  atLeast(major: number, minor: number, patch = 0): boolean {
    return compareNumbers(this.numbers, [major, minor, patch]) >= 0;
  }
}
