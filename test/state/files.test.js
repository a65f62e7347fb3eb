import { join } from 'node:path';
import t from 'tap';
import { loadState } from '#src/state/files/state-files.js';
import { snapshotOf, yamlOf } from '../support/cli.js';
import { crd } from '../support/crds.js';
import { folderWith } from '../support/folders.js';
import { clusterOf, node, operator, storageClass } from '../support/objects.js';

/** Each argument is one --state file: text, or objects. */
function load(t, ...files) {
  const texts = files.map((file, i) => [`${i}.yaml`, typeof file === 'string' ? file : yamlOf(...[file].flat())]);
  const folder = folderWith(t, Object.fromEntries(texts));
  return loadState(texts.map(([name]) => join(folder, name)));
}

const quota = (namespace) => ({ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'quota', namespace } });

t.test('a plain object makes its kind known only as far as it shows', async (t) => {
  const foreign = { ...clusterOf(), apiVersion: 'postgresql.cnpg.io/v1' };
  const state = await load(t, [node('a'), quota('shop'), quota(), crd('Cluster'), ...operator(), foreign]);
  t.ok(state.knows('Node'));
  t.notOk(state.knows('StorageClass'));
  t.same(
    ['shop', 'default', 'other', undefined].map((namespace) => state.knows('ResourceQuota', { namespace })),
    [true, true, false, false],
  );
  t.ok(state.knows('CustomResourceDefinition', { name: 'clusters.apps.kubeblocks.io' }));
  t.notOk(state.knows('CustomResourceDefinition', { name: 'nodepools.karpenter.sh' }));
  t.ok(state.knows('ConfigMap', { namespace: 'kb-system', name: 'kubeblocks-manager-config' }));
  t.notOk(state.knows('ConfigMap', { namespace: 'kb-system', name: 'other' }));
  t.same([state.list('Cluster'), state.knows('Cluster', { namespace: 'default' })], [[], false]);
});

t.test("a Snapshot's namespaces limit only its namespaced kinds", async (t) => {
  const fields = { complete: ['Node', 'Pod', 'Secret'], completeEverywhere: ['Deployment'], namespaces: ['shop'] };
  const state = await load(t, snapshotOf([storageClass()], { ...fields, forbidden: ['CSINode'] }));
  t.ok(state.knows('Node') && state.knows('StorageClass') && state.knows('Deployment', { namespace: 'other' }));
  t.same([state.knows('Pod', { namespace: 'shop' }), state.knows('Pod')], [true, false]);
  t.equal(state.knowledge('CSINode'), 'forbidden');
});

t.test('another file can give what a snapshot was forbidden', async (t) => {
  const forbidden = snapshotOf([], { forbidden: ['Node'] });
  t.equal((await load(t, forbidden, node('a'))).list('Node').length, 1);
  t.equal((await load(t, node('a'), forbidden)).list('Node').length, 1);
});

t.test('later objects replace earlier ones, and the oldest snapshot dates the state', async (t) => {
  const state = await load(
    t,
    snapshotOf([storageClass()], { takenAt: '2026-01-31T09:00:00+01:00', revision: 99, addedLater: true }),
    snapshotOf([storageClass('standard', { provisioner: 'new' })], { takenAt: '2026-02-01T00:00:00Z' }),
  );
  t.equal(state.get('StorageClass', 'standard').provisioner, 'new');
  t.equal(state.takenAt, Date.UTC(2026, 0, 31, 8));
});

t.test('an empty List is state', async (t) => {
  t.notOk((await load(t, { apiVersion: 'v1', kind: 'List', items: [] })).knows('Node'));
});

t.test('refuses state that would mislead, and names the place', async (t) => {
  const header = 'apiVersion: kbguard.io/v1\nkind: Snapshot\n';
  const cases = {
    '': /0.yaml: holds no Snapshot and no Kubernetes object/,
    'NAME   STATUS\nnode-1 Ready\n': /holds no Snapshot/,
    'apiVersion: kbguard.io/v1\nkind: Config\n': /holds no Snapshot/,
    'a: [\n': /0.yaml:1: not valid YAML/,
    'apiVersion: kbguard.io/v2\nkind: Snapshot\n': /:1: .*Did you mean "kbguard.io\/v1"/,
    'apiVersion: kbguard.io/v1\nkind: snapshot\n': /:2: .*Did you mean "Snapshot"/,
    [`${header}complete:\n- Node\n- pods\n`]: /:5: Snapshot: complete\[1\] names no kind: "pods". Fix: write Pod/,
    [`${header}namespace: [shop]\n`]: /:3: .* Fix: write namespaces/,
    [`${header}takenAt: 01/02/2026\n`]: /:3: .*not an RFC 3339 time/,
    [`${header}items: none\n`]: /:3: .*must be a list/,
    [`${header}items:\n- metadata: { name: a }\n`]: /:4: .*has no apiVersion and kind/,
    'apiVersion: v1\nkind: Node\n': /:1: Node: metadata.name is missing/,
    [yamlOf(node('a', { allocatable: { memory: '64GB' } }))]: /:\d+: Node a: status.allocatable.memory .*"64GB"/,
  };
  for (const [text, located] of Object.entries(cases)) await t.rejects(load(t, text), { located }, text);
});
