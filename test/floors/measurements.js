import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';

const FILE = join(import.meta.dirname, 'measurements.json');

/** By engine: its version, whether the addon offers that release line, and the trials by limit. Sizes are in MiB. */
export const recorded = () => JSON.parse(readFileSync(FILE, 'utf8'));

export async function record(name, measurement) {
  const text = JSON.stringify({ ...recorded(), [name]: measurement });
  writeFileSync(FILE, await format(text, { ...(await resolveConfig(FILE)), filepath: FILE }));
}

/** The smallest limit that may be enough. A time-out can be the machine's fault, so it proves nothing. */
export function smallestLimit({ trials }) {
  const enough = Object.keys(trials).filter((limit) => ['worked', 'timed out'].includes(trials[limit].outcome));
  return Math.min(...enough);
}
