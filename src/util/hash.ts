// What stands in for a value that may be a password.
import { createHash } from 'node:crypto';

const HASH_DIGITS = 16;
const HASH = new RegExp(`sha256:[0-9a-f]{${HASH_DIGITS}}\\b`);

/** It takes no random salt, as snapshots must be repeatable. The name keeps one password under two names from showing as one. */
export function hashOf(name: string, value: string): string {
  const digest = createHash('sha256').update(`${name}=${value}`).digest('hex');
  return `sha256:${digest.slice(0, HASH_DIGITS)}`;
}

/** Whether a hash is in place of a value, or of a part of it. */
export const isConcealed = (value: string) => HASH.test(value);

/** The same for a value and for the hash that a snapshot holds of it. */
export const hashedOnce = (name: string, value: string) => (isConcealed(value) ? value : hashOf(name, value));
