// A client that leaves the processor to the server: requests are built beforehand, and replies are not parsed.
import { once } from 'node:events';
import { connect } from 'node:tls';
import { times } from '../support/random.js';
import { reviewOf } from '../support/webhook.js';

const CONNECTIONS = 8;

/** A manifest's `bytes`: the whole HTTP request for its review, with the metadata that an API server adds. */
export function withRequest(manifest) {
  const { metadata, apiVersion, spec } = manifest.object;
  const fieldsV1 = { 'f:spec': Object.fromEntries(Object.keys(spec).map((field) => [`f:${field}`, {}])) };
  const added = {
    generation: 1,
    managedFields: [{ manager: 'kubectl-client-side-apply', operation: 'Update', apiVersion, fieldsV1 }],
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(manifest.object) },
  };
  const body = JSON.stringify(reviewOf({ ...manifest.object, metadata: { ...metadata, ...added } }));
  const head = ['POST /validate?timeout=5s HTTP/1.1', 'Host: 127.0.0.1', 'Content-Type: application/json'];
  return {
    ...manifest,
    bytes: Buffer.from([...head, `Content-Length: ${Buffer.byteLength(body)}`, '', body].join('\r\n')),
  };
}

/** Runs `work` with a function that sends one review on one connection, and gives its reply's `body` and its `ms`. */
export async function onConnection({ url, ca }, work) {
  const socket = connect({ host: '127.0.0.1', port: Number(new URL(url).port), ca });
  await once(socket.setNoDelay().setEncoding('latin1'), 'secureConnect');
  let received = '';
  let waiting;
  socket.on('close', () => waiting?.reject(new Error(`${url} closed the connection`)));
  socket.on('data', (text) => {
    received += text;
    const bodyAt = received.indexOf('\r\n\r\n') + 4;
    if (bodyAt < 4 || received.length - bodyAt < Number(/content-length: (\d+)/i.exec(received)[1])) return;
    if (!received.startsWith('HTTP/1.1 200')) waiting.reject(new Error(`${url} answered:\n${received}`));
    waiting.resolve({ body: received.slice(bodyAt), ms: performance.now() - waiting.since });
    received = '';
  });
  const send = ({ bytes }) =>
    new Promise((resolve, reject) => {
      waiting = { resolve, reject, since: performance.now() };
      socket.write(bytes);
    });
  return work(send).finally(() => socket.destroy());
}

/** The items over and over, until the time is up. */
export function* during(seconds, items) {
  const end = performance.now() + seconds * 1000;
  for (let i = 0; performance.now() < end; i++) yield items[i % items.length];
}

export async function reviewsASecond(server, manifests, seconds) {
  const queue = during(seconds, manifests);
  const since = performance.now();
  let count = 0;
  const drain = async (send) => {
    for (const manifest of queue) await send(manifest).then(() => count++);
  };
  await Promise.all(times(CONNECTIONS, () => onConnection(server, drain)));
  return (count * 1000) / (performance.now() - since);
}

/** The milliseconds of each review, sent one at a time with `pause` awaited between them. */
export const latencies = (server, manifests, seconds, pause) =>
  onConnection(server, async (send) => {
    const samples = [];
    for (const manifest of during(seconds, manifests)) {
      samples.push((await send(manifest)).ms);
      await pause?.();
    }
    return samples;
  });
