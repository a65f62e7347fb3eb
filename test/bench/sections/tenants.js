// One namespace sends the costliest shapes on eight connections, while another sends ordinary reviews.
import { setTimeout as sleep } from 'node:timers/promises';
import { shapeOf } from '../../limits/shapes.js';
import { REFUSED, WORST } from '../../limits/worst.js';
import { times } from '../../support/random.js';
import { limitRow } from '../figures.js';
import { during, latencies, onConnection, withRequest } from '../load.js';

const CONNECTIONS = 8;
/** The chart's. */
const PROBE_TIMEOUT_MS = 5000;
const PROBE = { bytes: Buffer.from('GET /readyz HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n') };

/** As the kubelet does it, on a new connection each time. */
async function probes(kbguard, seconds) {
  const samples = [];
  for (const end = performance.now() + seconds * 1000; performance.now() < end; await sleep(200)) {
    const since = performance.now();
    await onConnection(kbguard, (send) => send(PROBE));
    samples.push(performance.now() - since);
  }
  return samples;
}

/** Each on a new connection, since a large reply ends its own. */
async function oneByOne(kbguard, requests) {
  const samples = [];
  for (const request of requests) samples.push((await onConnection(kbguard, (send) => send(request))).ms);
  return samples;
}

export async function tenants({ manifests, scale }, { kbguard, targets }) {
  const shapes = [...WORST, ...REFUSED.map(([lengths]) => lengths)]
    .map((lengths) => withRequest({ object: shapeOf(lengths, {}, { namespace: 'busy' }) }))
    .filter(({ bytes }) => bytes.length < 7 * 2 ** 20);
  const seconds = 20 * scale.seconds;
  const alone = await oneByOne(kbguard, shapes);
  const [other, probed, ...own] = await Promise.all([
    latencies(kbguard, manifests, seconds, () => sleep(50)),
    probes(kbguard, seconds),
    ...times(CONNECTIONS, () => oneByOne(kbguard, during(seconds, shapes))),
  ]);
  const row = (title, unit, value, most) =>
    targets.tenants ? limitRow(title, unit, value, most) : limitRow(title, unit, value, Infinity).fill('', 4);
  return [
    row('The costliest shape, alone', 'ms', Math.max(...alone), 1000),
    row(`The slowest of them, on ${CONNECTIONS} connections of one namespace`, 'ms', Math.max(...own.flat()), 5000),
    row("Another namespace's slowest review beside them", 'ms', Math.max(...other), 1000),
    row('The slowest probe beside them', 'ms', Math.max(...probed), PROBE_TIMEOUT_MS),
    row('Peak memory beside them', 'MiB', kbguard.mebibytes('VmHWM'), 384),
  ];
}
