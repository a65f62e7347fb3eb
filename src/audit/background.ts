// Every replica stands for the Lease, and the one that holds it audits.
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import { Election } from '../kubernetes/client/lease.js';
import { messageOf } from '../util/errors.js';
import { audit, type AuditContext } from './auditor.js';
import { AuditMetrics } from './metrics.js';
import { TIMING } from './timing.js';

export interface BackgroundOptions extends Pick<AuditContext, 'connection' | 'state' | 'config'> {
  lease: { namespace: string; name: string };
  registry: Registry;
  logger: Logger;
}

/** Resolves after `signal` aborts, once the Lease is handed back. */
export function auditInBackground(
  { lease, registry, logger, ...inputs }: BackgroundOptions,
  signal: AbortSignal,
): Promise<void> {
  const metrics = new AuditMetrics(registry);
  // A missing permission fails every attempt alike.
  const told = new LRUCache<string, true>({ max: 100, ttl: TIMING.roundMs });
  function onError(error: unknown): void {
    const problem = messageOf(error);
    const withoutNames = problem.replace(/"[^"]*"/g, '');
    if (told.has(withoutNames)) return;
    told.set(withoutNames, true);
    logger.warn({ problem }, 'the audit has a problem');
  }
  function onElected(term: AbortSignal): void {
    logger.info('this replica audits');
    term.addEventListener('abort', () => logger.info('this replica no longer audits'));
    void audit({ ...inputs, metrics, onError }, term);
  }
  return new Election(inputs.connection, { ...lease, onElected, onError }).run(signal);
}
