// Sets of ordinals, kept as ranges: a manifest can name two billion of them in one line.
import type { Ordinals } from './cluster.js';

/** Both ends are included. */
export interface Range {
  start: number;
  end: number;
}

/** The ranges and the single ordinals as they were written. */
export function rangesIn({ ranges = [], discrete = [] }: Ordinals = {}): Range[] {
  return [
    ...ranges.map(({ start = 0, end = 0 }) => ({ start, end })),
    ...discrete.map((start) => ({ start, end: start })),
  ];
}

/** The same ordinals in ascending ranges that do not overlap. A range that ends before its start holds none. */
export function merged(ranges: Range[]): Range[] {
  const result: Range[] = [];
  for (const { start, end } of ranges.filter((each) => each.start <= each.end).sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else result.push({ start, end });
  }
  return result;
}

export function sizeOf(ranges: Range[]): number {
  return ranges.reduce((size, { start, end }) => size + end - start + 1, 0);
}

/** The number after a pod name's last hyphen. */
export function ordinalOf(podName: string): number | undefined {
  const digits = /-\+?(\d{1,10})$/.exec(podName)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
