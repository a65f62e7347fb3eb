import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { collectDefaultMetrics } from 'prom-client';
import { buildApp, buildMetricsApp, type AppOptions } from './app.js';
import { followTrust } from './certificates/trust.js';
import type { ConfigFile } from './config-file.js';
import { keepCurrent } from './keep-current.js';
import { listen, type Listener } from './listener.js';
import { Metrics } from './metrics.js';
import type { Sources, StateSource } from './sources.js';

/** Even with no delay asked for, a request that is on its way down an idle connection gets time to arrive. */
const LEAST_DELAY_MS = 250;
/** For the requests under way when the port closes. */
const PATIENCE_MS = 10_000;
/** For handing the audit's Lease back. Without that it only expires. */
const HANDOVER_MS = 2000;

export interface ServerOptions {
  host?: string;
  port: number;
  metricsPort?: number;
  /** Turns the background audit on. */
  auditLease?: { namespace: string; name: string };
  configFile: ConfigFile;
  sources: Sources;
  logger: Logger;
}

export interface Server {
  /** Each is `host:port`. */
  address: string;
  metricsAddress?: string;
  /** Fails readiness, goes on answering for `delayMs` while closing each connection after its reply, then drains. */
  stop(delayMs: number): Promise<void>;
}

async function listenForMetrics(parts: AppOptions, port: number, host?: string): Promise<Listener> {
  collectDefaultMetrics({ register: parts.metrics.registry });
  const app = buildMetricsApp(parts);
  await app.ready();
  return listen(app.server, port, host);
}

/** Resolves when the server has stopped and the audit with it. */
async function runAudit(
  options: ServerOptions,
  { status, metrics }: AppOptions,
  source: StateSource,
  signal: AbortSignal,
) {
  const { auditLease: lease, sources, configFile, logger } = options;
  if (!lease) return;
  const { auditInBackground } = await import('../audit/background.js');
  await source.ready;
  if (signal.aborted) return;
  const config = () => status.inputs?.config ?? configFile.initial;
  const connection = await sources.connected();
  await auditInBackground(
    { lease, connection, state: source.state, config, registry: metrics.registry, logger },
    signal,
  );
}

/** Resolves once the port is open, which is before a live cluster has been read. */
export async function startServer(options: ServerOptions): Promise<Server> {
  const { host, port, metricsPort, configFile, sources, logger } = options;
  const parts: AppOptions = { status: { draining: false }, logger, metrics: new Metrics() };
  const stopped = new AbortController();
  const cleanUps: (() => unknown)[] = [() => stopped.abort()];
  const release = () => Promise.all(cleanUps.map((cleanUp) => cleanUp()));

  try {
    // First, so that a liveness probe is answered while a certificate is awaited from the API server.
    const metricsListener = metricsPort === undefined ? undefined : await listenForMetrics(parts, metricsPort, host);
    cleanUps.push(() => metricsListener?.close(0));

    const certificate = await sources.openCertificate();
    cleanUps.push(() => certificate.stop());
    const trust = { served: () => certificate.current().cert, expectation: sources.readExpectation, logger };
    parts.metrics.observeCertificate(() => certificate.expiresAt(), followTrust(trust, stopped.signal));

    const stateSource = await sources.openState(configFile.initial);
    cleanUps.push(() => stateSource.stop());
    if (stateSource.watches) parts.metrics.observeWatches(stateSource.watches);

    const app = buildApp(parts, certificate.current());
    certificate.onChange((pair) => app.server.setSecureContext(pair));
    await app.ready();
    const listener = await listen(app.server, port, host);
    const addresses = { address: listener.address, metricsAddress: metricsListener?.address };
    logger.info(addresses, 'listening');
    void keepCurrent(parts, stateSource, configFile, stopped.signal);
    const audit = runAudit(options, parts, stateSource, stopped.signal);
    cleanUps.push(() => Promise.race([audit, sleep(HANDOVER_MS, undefined, { ref: false })]));

    return {
      ...addresses,
      async stop(delayMs) {
        parts.status.draining = true;
        logger.info({ delaySeconds: delayMs / 1000 }, 'draining');
        await sleep(Math.max(delayMs, LEAST_DELAY_MS));
        await listener.close(PATIENCE_MS);
        await release();
        logger.info('stopped');
      },
    };
  } catch (error) {
    await release();
    throw error;
  }
}
