// Ten times the nodes, the pods, the replicas or the files, each with the rest held still.
import { times } from '../../support/random.js';
import { standInCluster } from '../clusters.js';
import { figure, inTurn, median, ratioRow } from '../figures.js';
import { allApart } from '../fixtures/manifests.js';
import { latencies, withRequest } from '../load.js';
import { checkVerdicts, startKbguard } from '../servers.js';
import { runCheck, takeSnapshots, writeManifests } from './check.js';

const TENFOLD = { atMost: 10 };

const tenfoldRow = (measure, what, count, value, baseline) =>
  ratioRow(`${measure}, ${figure(10 * count)} ${what}`, 'ms', value, [`${figure(count)} ${what}`, baseline], TENFOLD);

// The mean, since a cost that only some manifests pay would not move the median.
export async function meanReview({ scale }, kbguard, manifests) {
  const samples = await latencies(kbguard, manifests, scale.seconds / 3);
  return samples.reduce((sum, ms) => sum + ms) / samples.length;
}

async function byReplicas(bench, kbguard) {
  const count = Math.floor(bench.scale.scaling.nodes / 25);
  const rows = [];
  for (const [what, shape] of [
    ['replicas all apart', (replicas) => ({ shards: 1, replicas })],
    ['shards all apart', (shards) => ({ shards, replicas: 1 })],
  ]) {
    const sized = (pods) => times(10, (i) => withRequest({ object: allApart(`wide-${pods}-${i}`, shape(pods)) }));
    const [few, many] = [sized(count), sized(10 * count)];
    await checkVerdicts(kbguard, [...few, ...many]);
    const ms = await inTurn(bench.scale.rounds, {
      few: () => meanReview(bench, kbguard, few),
      many: () => meanReview(bench, kbguard, many),
    });
    rows.push(tenfoldRow('A review', what, count, median(ms.many), median(ms.few)));
  }
  return rows;
}

async function byCluster(bench) {
  const base = bench.scale.scaling;
  const sizes = { base, nodes: { ...base, nodes: 10 * base.nodes }, pods: { ...base, pods: 10 * base.pods } };
  const servers = {};
  const clusters = [];
  for (const [name, size] of Object.entries(sizes)) {
    clusters.push(await standInCluster(bench, size));
    servers[name] = await startKbguard(bench, clusters.at(-1));
    await checkVerdicts(servers[name], bench.manifests);
  }
  const arms = Object.keys(sizes).map((name) => [name, () => meanReview(bench, servers[name], bench.manifests)]);
  const ms = await inTurn(bench.scale.rounds, Object.fromEntries(arms));
  const rows = ['nodes', 'pods'].flatMap((what) => [
    tenfoldRow('A review', what, base[what], median(ms[what]), median(ms.base)),
    tenfoldRow('Time until ready', what, base[what], servers[what].readyMs, servers.base.readyMs),
  ]);
  rows.push(...(await byReplicas(bench, servers.base)));
  for (const running of [...Object.values(servers), ...clusters]) await running.stop();
  return rows;
}

async function byFiles(bench) {
  const { plain } = await takeSnapshots(bench);
  const count = bench.manifests.length;
  const arm = (folder) => async () => (await runCheck(bench, plain, folder)).ms;
  const arms = { few: arm(writeManifests(bench, count)), many: arm(writeManifests(bench, 10 * count)) };
  const ms = await inTurn(bench.scale.starts, arms);
  return tenfoldRow('`kbguard check`', 'files', count, median(ms.many), median(ms.few));
}

export const scaling = async (bench) => [...(await byCluster(bench)), await byFiles(bench)];
