import fc from 'fast-check';
import t from 'tap';
import { parsePage } from '#src/state/live/page.js';

const metadata = { resourceVersion: '7', continue: 'next' };
const pageOf = (list) => parsePage(Buffer.from(`${JSON.stringify(list)}\n`));
const item = (name, rest) => ({ metadata: { name }, padding: 'é'.repeat(20_000), ...rest });

t.test('a large page comes in several batches', async (t) => {
  const items = Array.from({ length: 10 }, (_, i) => item(`pod-${i}`));
  const page = pageOf({ kind: 'PodList', metadata, items });
  const batches = [...page.batches];
  t.same(page.metadata, metadata);
  t.equal(batches.length, 5);
  t.same(batches.flat(), items);
});

t.test('the items are those of a plain parse, whatever in them looks like the end of one', async (t) => {
  const lookalike = fc.constantFrom('},{"metadata":', '"items":[', [{}, { metadata: {} }], { items: [] });
  const items = fc.array(fc.oneof(lookalike, fc.jsonValue()).map((spec) => item('a', { spec })));
  const layouts = fc.constantFrom(
    (items) => ({ metadata, items }),
    (items) => ({ items, metadata }),
  );
  const agrees = (items, layout) => JSON.stringify([...pageOf(layout(items)).batches].flat()) === JSON.stringify(items);
  t.doesNotThrow(() => fc.assert(fc.property(items, layouts, agrees), { seed: 1, numRuns: 100 }));
});

t.test('odd pages', async (t) => {
  t.same([...pageOf({ metadata, items: null }).batches].flat(), []);
  t.same([...parsePage(Buffer.from(JSON.stringify({ metadata, items: [{}] }, null, 2))).batches].flat(), [{}]);
  t.equal(parsePage(Buffer.from('<html>Sign in</html>')), undefined);
  t.throws(() => [...parsePage(Buffer.from('{"metadata":{},"items":[{"a":]}')).batches], /is not JSON/);
});

t.test('managed fields are passed over, and nothing else is lost with them', async (t) => {
  const managedBy = (manager) => ({
    metadata: { managedFields: [{ manager, fieldsV1: { 'f:spec': {} } }, {}], name: 'a' },
    spec: [{}],
  });
  const read = (...items) => [...pageOf({ metadata, items }).batches].flat();
  t.strictSame(read(managedBy('kubelet')), [{ metadata: { managedFields: [{}], name: 'a' }, spec: [{}] }]);
  const awkward = [managedBy('}]},'), managedBy('"managedFields":[{ }]')];
  t.strictSame(read(...awkward), awkward);
});
