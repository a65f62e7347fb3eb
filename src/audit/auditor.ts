// One term of the background audit: judge what is due, and pass the news on.
import type { Config } from '../config/config.js';
import type { Connection } from '../kubernetes/client/connection.js';
import type { ClusterState } from '../state/cluster-state.js';
import { pause } from '../util/pause.js';
import { Agenda } from './agenda.js';
import { events } from './events.js';
import { Ledger } from './ledger.js';
import type { AuditMetrics } from './metrics.js';
import { policyReports } from './policy-reports.js';
import { Publisher } from './publisher.js';
import { TIMING } from './timing.js';

/** After each Cluster the audit rests this many times as long as it worked, which leaves the thread to the reviews. */
const REST = 9;

export interface AuditContext {
  connection: Connection;
  state: ClusterState;
  /** The configuration in force, which a reload replaces. */
  config: () => Config;
  metrics: AuditMetrics;
  onError: (error: unknown) => void;
}

/** Fills the agenda as time passes, and when the configuration changes. */
function keepDue(agenda: Agenda, ledger: Ledger, { config }: AuditContext, signal: AbortSignal): void {
  let inForce: Config | undefined;
  const timers = [
    setInterval(() => {
      if (inForce !== config()) agenda.addAll();
      inForce = config();
      agenda.gather();
    }, TIMING.tickMs),
    setInterval(() => agenda.add(ledger.unsettled()), TIMING.retryMs),
    setInterval(() => agenda.addAll(), TIMING.roundMs),
  ];
  signal.addEventListener('abort', () => timers.forEach(clearInterval));
}

/** Audits until `signal` aborts. */
export async function audit(context: AuditContext, signal: AbortSignal): Promise<void> {
  const { state, config, metrics, onError } = context;
  const [agenda, ledger] = [new Agenda(state), new Ledger(state, onError)];
  const onWrite = (kind: string, succeeded: boolean) =>
    metrics.writes.inc({ kind, result: succeeded ? 'success' : 'failure' });
  const publishers = [policyReports, events].map(
    (outlet) => new Publisher(outlet, { ...context, ledger, signal, onWrite }),
  );
  metrics.current = { agenda, ledger };
  signal.addEventListener('abort', () => (metrics.current = undefined));
  state.onChange(agenda.note, signal);
  keepDue(agenda, ledger, context, signal);
  for (const publisher of publishers) void publisher.run();

  while (!signal.aborted) {
    // While the Clusters cannot be seen, the agenda keeps.
    const keys = state.knows('Cluster') ? agenda.take() : [];
    if (keys.length === 0) await pause(TIMING.tickMs, signal);
    for (const key of keys) {
      const since = performance.now();
      try {
        if (ledger.update(key, config())) for (const publisher of publishers) publisher.note(key);
      } catch (error) {
        onError(error);
      }
      metrics.judged.inc();
      await pause(REST * (performance.now() - since), signal);
    }
  }
}
