import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'node:tls';
import { clusterOf } from '../support/objects.js';
import { eventually } from '../support/processes.js';
import { decode, REGISTRATION } from './installation.js';

export const HOST = 'kbguard.kbguard.svc';

export const caBundleOf = async (cluster) =>
  decode((await cluster.get(REGISTRATION)).webhooks[0].clientConfig.caBundle);

/** The API server keeps its connections, so only a new one shows what is served and whether it is trusted. */
export async function servedFingerprint(cluster, { host, port }) {
  const socket = connect({ host, port, ca: await caBundleOf(cluster), servername: HOST });
  await once(socket, 'secureConnect');
  const served = socket.getPeerCertificate().fingerprint256;
  socket.destroy();
  return served;
}

/** Writes Clusters and opens connections while `during` runs, and asserts that none failed. */
export async function losesNothing(t, cluster, pod, during) {
  const lost = [];
  let [sent, isOver] = [0, false];
  const keepSending = async (send) => {
    for (; !isOver; sent++) await Promise.all([sleep(100), send().catch(({ message }) => lost.push(message))]);
  };
  const write = async () => {
    const { status, body } = await cluster.dryRun(clusterOf());
    if (status !== 201) throw new Error(body.message);
  };
  const load = Promise.all([write, write, () => servedFingerprint(cluster, pod)].map(keepSending));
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
