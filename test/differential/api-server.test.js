import t from 'tap';
import { CONTROL_PLANE, startControlPlane } from '../support/control-plane.js';
import { needing } from '../support/programs.js';
import { times } from '../support/random.js';
import { comparerFor, explain, outcomeOf } from './api-server/compare.js';
import { generate, PART_NAMES } from './api-server/generate.js';

t.test('a seed always gives the same Cluster', async (t) => t.same(generate(7), generate(7)));

t.test('each kind of disagreement has its name', async (t) => {
  t.equal(outcomeOf(true, []), 'misses');
  t.equal(outcomeOf(false, [{ action: 'deny' }]), 'false denials');
  t.equal(outcomeOf(false, [{ action: 'warn' }]), 'false warnings');
});

t.test('kbguard agrees with a real API server', await needing(CONTROL_PLANE), async (t) => {
  const controlPlane = await startControlPlane();
  t.teardown(() => controlPlane.stop());
  const compare = await comparerFor(controlPlane);
  const results = [];
  for (const scenario of times(10 * PART_NAMES.length, (i) => generate(i + 1))) results.push(await compare(scenario));

  for (const part of PART_NAMES) {
    const ofPart = results.filter((result) => result.part === part);
    t.same(ofPart.filter(({ failed }) => failed).map(explain), [], part);
  }
  const share = results.filter(({ refusals }) => refusals.length > 0).length / results.length;
  t.ok(share > 0.2 && share < 0.7, `both answers are common: ${Math.round(100 * share)}% are refused`);
});
