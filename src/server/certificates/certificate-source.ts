import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf } from '../../util/errors.js';
import { expiryOf, type KeyPair } from './key-pair.js';

/** The certificate to serve, which may change while the server runs. */
export interface CertificateSource {
  current(): KeyPair;
  expiresAt(): Date;
  onChange(listener: (pair: KeyPair) => void): void;
  stop(): void;
}

export type CertificateLogger = Pick<Logger, 'info' | 'warn'>;

export const POLL_MS = 2000;

interface Polling {
  first: KeyPair;
  /** The pair to serve from now on. When it throws, the last one stays. */
  next: () => Promise<KeyPair>;
  pollMs: number;
  logger: CertificateLogger;
}

export function pollingSource({ first, next, pollMs, logger }: Polling): CertificateSource {
  const listeners: ((pair: KeyPair) => void)[] = [];
  let current = first;
  let stopped = false;
  let lastProblem: string | undefined;

  async function refresh(): Promise<void> {
    try {
      const pair = await next();
      lastProblem = undefined;
      if (stopped || (pair.cert === current.cert && pair.key === current.key)) return;
      for (const listener of listeners) listener(pair);
      current = pair;
      logger.info({ expiresAt: expiryOf(pair.cert) }, 'serving a new certificate');
    } catch (error) {
      const problem = messageOf(error);
      if (!stopped && problem !== lastProblem) logger.warn({ problem }, 'keeping the current certificate');
      lastProblem = problem;
    }
  }

  async function poll(): Promise<void> {
    for (;;) {
      await sleep(pollMs, undefined, { ref: false });
      if (stopped) return;
      await refresh();
    }
  }

  void poll();
  return {
    current: () => current,
    expiresAt: () => expiryOf(current.cert),
    onChange: (listener) => void listeners.push(listener),
    stop: () => void (stopped = true),
  };
}
