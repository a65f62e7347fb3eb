import { setTimeout as sleep } from 'node:timers/promises';

/** Waits, and tells whether to go on: false once `signal` has aborted. */
export function pause(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}
