import parse from 'parse-duration';
import { counted } from './phrases.js';

/** The seconds in `7d`, `90m` or `1h30m`. A bare number has no unit, and so no value. */
export function parseDuration(text: string): number | undefined {
  return /^\d.*[a-z]$/.test(text) ? (parse(text, 's') ?? undefined) : undefined;
}

/** "3 days", "36 hours": in the largest unit of which there are at least two. */
export function spokenDuration(seconds: number): string {
  const length = (unit: string) => parse(`1 ${unit}`, 's') ?? 1;
  const unit = ['day', 'hour', 'minute'].find((each) => seconds >= 2 * length(each)) ?? 'second';
  return counted(Math.floor(seconds / length(unit)), unit);
}
