// Reviews sent straight to the server.
import { setTimeout as sleep } from 'node:timers/promises';
import { times } from '../../support/random.js';
import { CHANGES_A_SECOND } from '../clusters.js';
import { figure, inTurn, median, p99, ratioRow } from '../figures.js';
import { hardManifest } from '../fixtures/manifests.js';
import { hardShards } from '../fixtures/nodes.js';
import { latencies, reviewsASecond, withRequest } from '../load.js';
import { checkVerdicts } from '../servers.js';

const HARD_A_SECOND = 10;

// Back to back, reviews would be so many that a stall of any length would hide above the 99th percentile.
const paced = ({ manifests, scale }, server) => latencies(server, manifests, scale.seconds, () => sleep(2));

export async function throughput({ manifests, empty, scale }, { kbguard, targets }) {
  const arms = {
    kbguard: () => reviewsASecond(kbguard, manifests, scale.seconds),
    empty: () => reviewsASecond(empty, manifests, scale.seconds),
  };
  await inTurn(1, arms);
  const rates = await inTurn(scale.rounds, arms);
  const baseline = ['the empty webhook', median(rates.empty)];
  return [ratioRow('Reviews a second', '/s', median(rates.kbguard), baseline, { atLeast: targets.throughput })];
}

export async function churn(bench, { cluster, kbguard }) {
  const rates = [];
  // The empty webhook watches nothing. Its row shows what the churn costs any server on the same processors.
  const both = () => Promise.all([paced(bench, kbguard), paced(bench, bench.empty)]);
  // Opens the churn's connections, and lets the code that it reaches be compiled.
  await cluster.whileChurning(both);
  const { resting, churning } = await inTurn(bench.scale.rounds, {
    resting: async () => [await both()],
    async churning() {
      let samples;
      rates.push(await cluster.whileChurning(async () => (samples = await both())));
      return [samples];
    },
  });
  const row = (title, server, target) => {
    const of = (rounds) => p99(rounds.flatMap((samples) => samples[server]));
    return ratioRow(title, 'ms', of(churning), ['at rest', of(resting)], target);
  };
  const rate = median(rates);
  // The target says nothing of a slower churn, which is all that a busy machine's API server may manage.
  const target = rate >= 0.95 * CHANGES_A_SECOND ? { atMost: 2 } : {};
  return [
    row(`p99 of a review while ${figure(rate)} pods change a second`, 0, target),
    row('The same for the empty webhook', 1),
  ];
}

export async function hard(bench, { cluster, kbguard }) {
  const shards = hardShards(cluster.size.nodes);
  const manifests = times(10, (i) => withRequest(hardManifest(`wide-${i}`, shards)));
  await checkVerdicts(kbguard, manifests);
  const own = [];
  const { alone, beside } = await inTurn(bench.scale.rounds, {
    alone: () => paced(bench, kbguard),
    async beside() {
      const sending = latencies(kbguard, manifests, bench.scale.seconds, () => sleep(1000 / HARD_A_SECOND));
      const others = await paced(bench, kbguard);
      own.push(...(await sending));
      return others;
    },
  });
  const title = `Denying ${shards} shards of 3, all apart, on ${3 * shards - 1} nodes`;
  return [
    ratioRow(title, 'ms', median(own), ['an ordinary review', median(alone)]),
    ratioRow(`p99 of other reviews beside ${HARD_A_SECOND} of those a second`, 'ms', p99(beside), [
      'alone',
      p99(alone),
    ]),
  ];
}
