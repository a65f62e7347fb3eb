import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'node:tls';
import t from 'tap';
import { makeCertificates, makeServingPair } from '#src/server/certificates/make-certificates.js';
import { clusterOf } from '../support/objects.js';
import { eventually } from '../support/processes.js';
import { needing } from '../support/programs.js';
import { badCluster, CORE, decode, PROGRAMS, REGISTRATION, startCluster } from './installation.js';
import { FAIL } from './lifecycle.js';

const HOST = 'kbguard.kbguard.svc';
const DAY = 24 * 3600_000;
const encode = (text) => Buffer.from(text).toString('base64');
const fingerprintOf = (cert) => new X509Certificate(cert).fingerprint256;
const tlsData = ({ cert, key }) => ({ 'tls.crt': encode(cert), 'tls.key': encode(key) });

t.test('under steady load, with failurePolicy Fail', await needing(PROGRAMS), async (t) => {
  const cluster = await startCluster(t);
  await cluster.installKubeBlocks();

  /** The API server keeps its connections, so only a new one shows what is served and whether it is trusted. */
  async function handshake({ host, port }) {
    const ca = decode((await cluster.get(REGISTRATION)).webhooks[0].clientConfig.caBundle);
    const socket = connect({ host, port, ca, servername: HOST });
    await once(socket, 'secureConnect');
    const served = socket.getPeerCertificate().fingerprint256;
    socket.destroy();
    return served;
  }

  async function losesNothing(t, pod, during) {
    const lost = [];
    let [sent, isOver] = [0, false];
    const keepSending = async (send) => {
      for (; !isOver; sent++) await Promise.all([sleep(100), send().catch(({ message }) => lost.push(message))]);
    };
    const write = async () => {
      const { status, body } = await cluster.dryRun(clusterOf());
      if (status !== 201) throw new Error(body.message);
    };
    const load = Promise.all([write, write, () => handshake(pod)].map(keepSending));
    try {
      await during();
      const sentSoFar = sent;
      await eventually('some more requests', () => sent > sentSoFar + 6);
    } finally {
      isOver = true;
      await load;
    }
    t.same(lost, [], `none of ${sent} requests is lost`);
  }

  await t.test('with self-managed certificates', async (t) => {
    const secret = `${CORE}/secrets/kbguard-tls`;
    const stored = async (field) => decode((await cluster.get(secret)).data[field]);
    await cluster.helm('install', FAIL, '--create-namespace');
    const pod = await cluster.startPod();
    t.teardown(() => pod.stop());
    await cluster.answers(403, badCluster());

    async function renewAfter(data) {
      const old = [await handshake(pod), fingerprintOf(decode(data['tls.crt']))];
      await cluster.call('PATCH', secret, { data });
      await eventually('a renewal', async () => !old.includes(await handshake(pod)));
    }

    await losesNothing(t, pod, async () => {
      const authority = { cert: await stored('ca.crt'), key: await stored('ca.key') };
      await renewAfter(tlsData(await makeServingPair(authority, [HOST], Date.now() - 300 * DAY)));
      t.equal(await stored('ca.crt'), authority.cert, 'an ageing certificate is renewed by the same CA');

      const aged = await makeCertificates({ hosts: [HOST], now: Date.now() - 3000 * DAY });
      await renewAfter({ ...tlsData(aged), 'ca.crt': encode(aged.ca), 'ca.key': encode(aged.caKey) });
      t.not(await stored('ca.key'), aged.caKey, 'an ageing CA is replaced');

      await cluster.helm('upgrade', { ...FAIL, config: { mode: 'warn' } });
      await pod.syncVolumes();
      t.match((await cluster.answers(201, badCluster())).headers.warning, /512m/, 'the configuration is reloaded');
    });

    await cluster.helm('upgrade', FAIL, '--force-replace', '--server-side=false');
    await cluster.answers(201, clusterOf());
    t.ok(await eventually('trust', () => handshake(pod)), 'it recovers from an upgrade that replaces every object');
  });

  await t.test("with the user's own certificate", async (t) => {
    const { ca, caKey, ...first } = await makeCertificates({ hosts: [HOST] });
    const second = await makeServingPair({ cert: ca, key: caKey }, [HOST]);
    await cluster.call('POST', `${CORE}/secrets`, { metadata: { name: 'mine' }, data: tlsData(first) });
    await cluster.helm('upgrade', { ...FAIL, certificate: { source: 'secret', secretName: 'mine', caBundle: ca } });
    const pod = await cluster.startPod();
    t.teardown(() => pod.stop());
    await cluster.answers(403, badCluster());

    await losesNothing(t, pod, async () => {
      await cluster.call('PATCH', `${CORE}/secrets/mine`, { data: tlsData(second) });
      await pod.syncVolumes();
      await eventually('the new certificate', async () => (await handshake(pod)) === fingerprintOf(second.cert));
    });
  });
});
