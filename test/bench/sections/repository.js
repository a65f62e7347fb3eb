// `kbguard check .` in a repository that holds far more than its Clusters.
import { join } from 'node:path';
import { figure, inTurn, median, ratioRow, timed } from '../figures.js';
import { addUnrelatedFiles } from '../fixtures/repository.js';
import { runCheck, takeSnapshots, writeManifests } from './check.js';

const WALK = join(import.meta.dirname, '../programs/walk.js');
const CLUSTERS = 100;
const UNRELATED_PER_MANIFEST = 20;

export async function repository(bench) {
  const { withSchema } = await takeSnapshots(bench);
  const unrelated = UNRELATED_PER_MANIFEST * bench.scale.manifests;
  const [alone, whole] = [writeManifests(bench, CLUSTERS), writeManifests(bench, CLUSTERS)];
  addUnrelatedFiles(whole, unrelated);
  const checking = (folder, ending) => async () => {
    const { stdout, ms } = await runCheck(bench, withSchema, folder);
    if (!ending.test(stdout)) throw new Error(`check saw other files than were written: ${stdout.slice(-200)}`);
    return ms;
  };
  const samples = await inTurn(bench.scale.rounds, {
    alone: checking(alone, new RegExp(`Checked ${CLUSTERS} objects`)),
    whole: checking(whole, new RegExp(`Checked ${CLUSTERS} objects.* Passed over ${unrelated} documents`)),
    walk: async () => JSON.parse((await timed(process.execPath, [WALK, whole])).stdout).ms,
  });
  const [clusters, walk] = [median(samples.alone), median(samples.walk)];
  const allowance = [
    `twice the Clusters alone (${figure(clusters)} ms), plus the walk (${figure(walk)} ms)`,
    2 * clusters + walk,
  ];
  const measure = `${CLUSTERS} Clusters among ${figure(unrelated)} other YAML and JSON files`;
  return [ratioRow(measure, 'ms', median(samples.whole), allowance, { atMost: 1 })];
}
