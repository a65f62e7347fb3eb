import { pino } from 'pino';
import { overDefaults } from '#src/config/defaults.js';
import { buildApp, buildMetricsApp } from '#src/server/app.js';
import { Metrics } from '#src/server/metrics.js';
import { stateOf } from './judging.js';
import { platform } from './objects.js';
import { reviewOf } from './webhook.js';

/** The webhook with no socket. `logs` collects its lines, and `status` may be changed between requests. */
export function injectedApp({ objects = platform(), knowledge, config } = {}) {
  const logs = [];
  const parts = {
    status: { inputs: { state: stateOf(objects, knowledge), config: overDefaults(config) }, draining: false },
    logger: pino({}, { write: (line) => logs.push(JSON.parse(line)) }),
    metrics: new Metrics(),
  };
  const app = buildApp(parts);
  const metricsApp = buildMetricsApp(parts);
  const post = (body, { url = '/validate', type = 'application/json' } = {}) => {
    const payload = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    return app.inject({ method: 'POST', url, payload, headers: { 'content-type': type } });
  };
  return {
    ...parts,
    app,
    metricsApp,
    logs,
    post,
    /** The `response` to a review of `object`. The options are reviewOf's, and `url`. */
    review: async (object, { url, ...options } = {}) =>
      (await post(reviewOf(object, options), { url })).json().response,
    scrape: async () => (await metricsApp.inject('/metrics')).body,
  };
}
