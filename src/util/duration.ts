import { counted } from './phrases.js';

const UNITS = [
  { suffix: 'd', name: 'day', seconds: 86_400 },
  { suffix: 'h', name: 'hour', seconds: 3600 },
  { suffix: 'm', name: 'minute', seconds: 60 },
  { suffix: 's', name: 'second', seconds: 1 },
] as const;

/** The seconds in `7d`, `90m` or `1h30m`. */
export function parseDuration(text: string): number | undefined {
  if (!/^(?:\d+[dhms])+$/.test(text)) return undefined;
  const amount = (suffix: string) => Number(new RegExp(`(\\d+)${suffix}`).exec(text)?.[1] ?? 0);
  return UNITS.reduce((total, { suffix, seconds }) => total + amount(suffix) * seconds, 0);
}

/** "3 days", "36 hours": in the largest unit of which there are at least two. */
export function spokenDuration(seconds: number): string {
  const unit = UNITS.find((unit) => seconds >= 2 * unit.seconds) ?? UNITS[3];
  return counted(Math.floor(seconds / unit.seconds), unit.name);
}
