import t from 'tap';
import { CONTROL_PLANE } from '../support/control-plane.js';
import { apart, clusterOf, platform } from '../support/objects.js';
import { needing } from '../support/programs.js';
import { times } from '../support/random.js';
import { compare, explain } from './compare.js';
import { FILTER_NAMES, generate } from './generator/index.js';
import { trials } from './trial.js';

t.test('a seed always gives the same scenario', async (t) => t.same(generate(7), generate(7)));

t.test('a wrong verdict counts as a failure', async (t) => {
  const judged = (replicas, scheduler) =>
    compare({
      cluster: clusterOf({ replicas, schedulingPolicy: apart() }),
      objects: platform(),
      kubeblocks: [],
      ...scheduler,
    });
  const [fits, tooMany] = [3, 4];
  t.match(judged(tooMany, { pending: 1 }), { outcome: 'pending, denied', failed: false });
  t.match(judged(tooMany, { pending: 0 }), { outcome: 'false denials', failed: true });
  t.match(judged(tooMany, { pending: 1, placeableAtBest: true }), { outcome: 'false denials', failed: true });
  t.match(judged(fits, { pending: 1, placeable: true }), { outcome: 'greedy misses', failed: false });
  t.match(judged(fits, { pending: 1 }), { outcome: 'misses', failed: true });
});

t.test('kbguard agrees with a real kube-scheduler', await needing([...CONTROL_PLANE, 'kube-scheduler']), async (t) => {
  const scenarios = times(2 * FILTER_NAMES.length, (i) => generate(i + 1));
  t.same(new Set(scenarios.flatMap(({ filters }) => filters)), new Set(FILTER_NAMES), 'every filter is reached');
  let unschedulable = 0;
  for await (const trial of trials(scenarios)) {
    const result = compare(trial);
    t.notOk(result.failed || result.ranOut, `seed ${trial.seed}: ${trial.filters}`, { account: explain(result) });
    if (trial.pending > 0) unschedulable++;
  }
  const share = unschedulable / scenarios.length;
  t.ok(share > 0.3 && share < 0.7, `about half are unschedulable: ${unschedulable} of ${scenarios.length}`);
});
