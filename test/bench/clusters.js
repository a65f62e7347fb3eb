// The clusters that kbguard watches. Each has a `size`, `url`, `caFile`, `kubeconfig`, `whileChurning` and `stop`.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { collectionPath, create } from '../support/api-objects.js';
import { startControlPlane } from '../support/control-plane.js';
import { eventually } from '../support/processes.js';
import { times } from '../support/random.js';
import { fleet } from './fixtures/fleet.js';

export const CHANGES_A_SECOND = 200;
const WRITERS = 16;

const worker = (name, workerData) => new Worker(new URL(`programs/${name}.js`, import.meta.url), { workerData });

function withChurn(cluster) {
  const { url, caFile, size } = cluster;
  const churn = worker('churn', {
    url,
    ca: readFileSync(caFile, 'utf8'),
    nodeCount: size.nodes,
    perSecond: CHANGES_A_SECOND,
  });
  const turn = async (on) => (churn.postMessage(on), (await once(churn, 'message'))[0]);
  return {
    ...cluster,
    /** Runs `work` while pods change, and gives how many changed each second. */
    async whileChurning(work) {
      await turn(true);
      await work();
      return turn(false);
    },
    stop: () => churn.terminate().then(cluster.stop),
  };
}

async function createAll(controlPlane, objects) {
  const queue = objects.values();
  await Promise.all(
    times(WRITERS, async () => {
      for (const object of queue) await create(controlPlane, object);
    }),
  );
}

/** A real API server with the CRDs and the objects. */
export async function apiServerWith(crds, objects) {
  const controlPlane = await startControlPlane({ extraFlags: { 'enable-priority-and-fairness': false } });
  await createAll(controlPlane, crds);
  for (const { spec } of crds) {
    const { name } = spec.versions.find(({ storage }) => storage);
    const path = collectionPath({ apiVersion: `${spec.group}/${name}`, kind: spec.names.kind, metadata: {} });
    await eventually(path, async () => (await controlPlane.call('GET', path)).status === 200);
  }
  // Quotas come last, or each pod would be charged to one.
  const stage = ({ kind }) => ({ Namespace: 0, ResourceQuota: 2 })[kind] ?? 1;
  for (const next of [0, 1, 2])
    await createAll(
      controlPlane,
      objects.filter((object) => stage(object) === next),
    );
  return controlPlane;
}

export async function realCluster({ crds, definitions }, size) {
  const controlPlane = await apiServerWith(crds, [...definitions, ...fleet(size)]);
  const { url, caFile, kubeconfig, stop } = controlPlane;
  return withChurn({ size, url, caFile, kubeconfig, stop, controlPlane });
}

export async function standInCluster({ crds, definitions, tls, folder }, size) {
  const server = worker('stand-in', { size, installed: [...crds, ...definitions], cert: tls.cert, key: tls.key });
  const [port] = await once(server, 'message');
  const url = `https://127.0.0.1:${port}`;
  const kubeconfig = join(folder, `kubeconfig-${port}`);
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'bench', cluster: { server: url, 'certificate-authority': tls.files.ca } }],
    users: [{ name: 'bench', user: { token: 'admin' } }],
    contexts: [{ name: 'bench', context: { cluster: 'bench', user: 'bench' } }],
    'current-context': 'bench',
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  return withChurn({ size, url, caFile: tls.files.ca, kubeconfig, stop: () => server.terminate() });
}
