import t from 'tap';
import { namespaceIn } from '#src/server/admission/request-body.js';
import { Turns } from '#src/server/admission/turns.js';
import { shapeOf } from '../limits/shapes.js';
import { injectedApp } from '../support/injected-app.js';
import { clusterOf } from '../support/objects.js';
import { times } from '../support/random.js';

t.test('namespaces take turns, each in its own order', async (t) => {
  const [turns, order] = [new Turns(), []];
  const take = (job) => new Promise((resolve) => turns.take(job[0], () => resolve(order.push(job))));
  await Promise.all(['a1', 'a2', 'a3', 'b1', 'c1', 'b2'].map(take));
  // The first finds nothing waiting, and runs at once.
  t.same(order, ['a1', 'a2', 'b1', 'c1', 'a3', 'b2']);
});

t.test("a review and a probe do not wait behind another namespace's queue", async (t) => {
  const { app, review } = injectedApp();
  const order = [];
  const costly = shapeOf({ templates: 64, apart: 8 }, {}, { namespace: 'busy' });
  await Promise.all([
    ...times(6, () => review(costly).then(() => order.push('busy'))),
    review(clusterOf()).then(() => order.push('other')),
    app.inject('/readyz').then(() => order.push('probe')),
  ]);
  // The second costly review goes ahead of them only if the rest after the first is already over.
  t.same(
    order.slice(4),
    times(4, () => 'busy'),
  );
});

t.test('the namespace is read from the head of a body', async (t) => {
  const body = (request) => Buffer.from(JSON.stringify({ request }));
  t.equal(namespaceIn(body({ name: '"namespace":"other"', namespace: 'shop' })), 'shop');
  t.equal(namespaceIn(body({})), '');
});

t.test('a search that gives up shows in the warnings, the log, the audit annotations and a metric', async (t) => {
  const { review, logs, scrape } = injectedApp();
  const { allowed, warnings, auditAnnotations } = await review(shapeOf({ replicas: 16_000, apartByName: 1 }));
  t.ok(allowed);
  t.match(warnings, [/was not fully checked/]);
  t.match(auditAnnotations, { decision: 'degraded', skipped: /scheduling\/not-now/ });
  t.match(logs.at(-1), { level: 40, skipped: [{ rule: /^scheduling\// }] });
  t.match(await scrape(), 'kbguard_skipped_total{rule="scheduling/not-now",cause="steps"} 1');
});
