import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { createServer, connect } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import t from 'tap';
import { makeCertificates } from '#src/server/certificates/make-certificates.js';
import { listen } from '#src/server/listener.js';
import { cluster, clusterOf, component, sized } from '../support/objects.js';
import { eventually } from '../support/processes.js';
import { ROOT } from '../support/programs.js';
import { times } from '../support/random.js';
import { callHttps, reviewOf, startWebhook } from '../support/webhook.js';

const STATE = ['--state', join(ROOT, 'examples/state')];
const JSON_BODY = { 'content-type': 'application/json' };
const faulty = clusterOf({ resources: sized('512m') });

/** Node options under which an import of the Kubernetes client fails. */
function withoutKubernetesClient(t) {
  const folder = t.testdir({
    'register.mjs': `import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);`,
    'hooks.mjs': `export function resolve(name, context, next) {
      if (name.includes('@kubernetes/client-node')) throw new Error('the Kubernetes client was loaded');
      return next(name, context);
    }`,
  });
  return `--import=${pathToFileURL(join(folder, 'register.mjs'))}`;
}

t.test('a server on files, which never loads the Kubernetes client', async (t) => {
  const webhook = await startWebhook(STATE, { env: { NODE_OPTIONS: withoutKubernetesClient(t) } });
  t.teardown(() => webhook.stop());

  await t.test('keeps a connection for longer than the API server does', async (t) => {
    const { status, headers } = await webhook.call('/validate', reviewOf(faulty));
    t.equal(status, 200);
    t.equal(headers.connection, 'keep-alive');
    t.ok(Number(/timeout=(\d+)/.exec(headers['keep-alive'])[1]) > 90);
  });

  await t.test('answers a large review straight after a large denial', async (t) => {
    const review = reviewOf(
      cluster({ componentSpecs: times(200, (i) => component({ name: `c${i}`, resources: sized('512m') })) }),
    );
    for (let i = 0; i < 5; i++)
      t.match(await webhook.call('/validate', review), { status: 200, headers: { connection: 'close' } });
  });

  await t.test('answers probes on both ports, and lives through plain HTTP on the wrong one', async (t) => {
    await t.rejects(fetch(`${webhook.url.replace('https', 'http')}/healthz`));
    for (const path of ['/healthz', '/readyz']) {
      t.equal((await webhook.call(path)).status, 200);
      t.equal((await fetch(webhook.metricsUrl + path)).status, 200);
    }
  });

  await t.test('goes on answering while nothing reads its log', async (t) => {
    webhook.child.stderr.pause();
    // Together these lines are several times what a pipe holds.
    const user = 'x'.repeat(4000);
    for (let count = 0; count < 150; count++) await webhook.review(faulty, { user });
    webhook.child.stderr.resume();
    await t.resolves(
      eventually('the backlog', () => webhook.logs().filter((line) => line.user === user).length === 150),
    );
  });

  await t.test('logs control characters as escapes', async (t) => {
    const user = 'a\u009b31m\u202eb\u200f\u007f\u2028c';
    await webhook.review(faulty, { user });
    await eventually('the line, which parses to the same text', () =>
      webhook.logs().some((line) => line.user === user),
    );
    t.notMatch(webhook.output.stderr, /[\u007f-\u009f\u200f\u2028\u202e]/);
  });

  await t.test('takes up a new configuration and a new certificate', async (t) => {
    const { ca, cert, key } = await makeCertificates({ hosts: ['127.0.0.1'], now: Date.now() - 86_400_000 });
    writeFileSync(webhook.files.cert, cert);
    writeFileSync(webhook.files.key, key);
    webhook.configure({ mode: 'warn' });
    const response = await eventually('the new answer under the new CA', async () => {
      const { body } = await callHttps(`${webhook.url}/validate`, reviewOf(faulty), { ca });
      return body.response.allowed && body.response;
    });
    t.match(response.warnings, [/512m/]);
    const expiry = Date.parse(new X509Certificate(cert).validTo) / 1000;
    t.match(await webhook.metrics(), `kbguard_certificate_expiry_timestamp_seconds ${expiry}\n`);
  });
});

/** Sends a review's headers, and waits until the server has taken them. `finish` sends the body. */
async function beginReview({ url, ca }) {
  const headers = { ...JSON_BODY, expect: '100-continue' };
  const call = request(`${url}/validate`, { method: 'POST', headers, agent: new Agent({ keepAlive: true, ca }) });
  await once(call, 'continue');
  return { finish: async () => (await once(call.end(JSON.stringify(reviewOf(faulty))), 'response'))[0] };
}

t.test('during the delay after SIGTERM it is unready, answers, and asks clients to reconnect', async (t) => {
  const webhook = await startWebhook([...STATE, '--shutdown-delay=600']);
  webhook.child.kill('SIGTERM');
  await eventually('unreadiness', async () => (await webhook.call('/readyz')).status === 503);
  t.match(await webhook.call('/validate', reviewOf(faulty)), {
    headers: { connection: 'close' },
    body: { response: { allowed: false } },
  });
  t.equal(await webhook.stop('SIGTERM'), 1, 'a second signal ends it at once');
});

t.test('a signal ends it while nothing reads its log', async (t) => {
  for (const [delay, status] of [
    [0, 0],
    [600, 1],
  ]) {
    const webhook = await startWebhook([...STATE, `--shutdown-delay=${delay}`]);
    webhook.child.stderr.pause();
    for (let count = 0; count < 40; count++) await webhook.review(faulty, { user: 'x'.repeat(40_000) });
    const exited = once(webhook.child, 'exit');
    webhook.child.kill('SIGTERM');
    if (delay > 0) {
      await eventually('unreadiness', async () => (await webhook.call('/readyz')).status === 503);
      webhook.child.kill('SIGTERM');
    }
    t.same(await exited, [status, null], delay > 0 ? 'at once on a second signal' : 'after draining');
    await webhook.stop();
  }
});

t.test('a draining server answers every request that it accepts', async (t) => {
  const webhook = await startWebhook([...STATE, '--shutdown-delay=1']);
  const slow = await beginReview(webhook);
  const answered = [];
  const agent = new Agent({ keepAlive: true, ca: webhook.ca });
  /** Sends reviews until one fails, and says whether the server had taken that one's connection. */
  async function keepReviewing() {
    for (let count = 0; count < 20_000; count++) {
      const call = request(`${webhook.url}/validate`, { method: 'POST', headers: JSON_BODY, agent });
      try {
        const [reply] = await once(call.end(JSON.stringify(reviewOf(faulty))), 'response');
        answered.push((await json(reply)).response.uid);
      } catch {
        return call.socket.authorized ? 'dropped' : 'not accepted';
      }
    }
  }
  const load = Promise.all(Array.from({ length: 4 }, keepReviewing));
  await eventually('some load', () => answered.length > 20);
  webhook.child.kill('SIGTERM');
  t.same(await load, Array(4).fill('not accepted'));

  const reply = await slow.finish();
  t.equal(reply.headers.connection, 'close');
  const { response } = await json(reply);
  t.equal(response.allowed, false, 'a request begun before the signal is answered after the port has closed');
  t.same(await webhook.ended, [0, null]);
  t.same(
    webhook
      .logs('decision')
      .map(({ uid }) => uid)
      .sort(),
    [...answered, response.uid].sort(),
  );
  t.equal(webhook.logs().at(-1).msg, 'stopped');
  await webhook.stop();
});

t.test('a connection that never sends anything cannot hold up the end', async (t) => {
  const server = createServer();
  const listener = await listen(server, 0, '127.0.0.1');
  const silent = connect(server.address().port, '127.0.0.1').resume();
  await once(server, 'connection');
  await t.resolves(Promise.all([listener.close(10), once(silent, 'close')]));
});
