import t from 'tap';
import { jsonRun, kbguard, lineWith, snapshotOf, yamlOf } from '../support/cli.js';
import { folderWith } from '../support/folders.js';
import { clusterOf, platform, sized } from '../support/objects.js';

const slip = clusterOf({ resources: { limits: { memory: '512m' } } }, { name: 'orders', namespace: 'shop' });
const STATE = yamlOf(snapshotOf([...platform(), slip, clusterOf()], { complete: ['Cluster'] }));
const tooLarge = (name, phase) => clusterOf({ resources: sized('100Gi') }, { name, status: { phase } });
const cwd = folderWith(t, {
  'state.yaml': STATE,
  'namespaces.yaml': yamlOf({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } }),
  'platform.yaml': yamlOf(...platform()),
  'large.yaml': yamlOf(tooLarge('running', 'Running'), tooLarge('stuck', 'Creating')),
});
const audit = (words) => jsonRun(['audit', ...words.split(' ')], { cwd });

t.test("judges the state's Clusters, and points at their lines", async (t) => {
  t.match(await audit('--state state.yaml'), {
    status: 1,
    results: [
      { name: 'db', allowed: true },
      { name: 'orders', file: 'state.yaml', findings: [{ rule: 'memory/unit', line: lineWith(STATE, '512m') }] },
    ],
  });
});

t.test('a running Cluster is not called unschedulable', async (t) => {
  t.match((await audit('--state platform.yaml --state large.yaml')).results, [
    { name: 'running', findings: { length: 0 } },
    { name: 'stuck', findings: [{ rule: /^scheduling\//, action: 'deny' }] },
  ]);
});

t.test('names and a namespace narrow it down', async (t) => {
  t.match(await audit('--state state.yaml -n empty'), { status: 0, summary: { checked: 0 } });
  t.match(await audit('--state state.yaml --state namespaces.yaml -n shpo'), {
    status: 2,
    stderr: /no namespace "shpo". Did you mean "shop"/,
  });
  t.match(await audit('db order --state state.yaml'), {
    status: 2,
    summary: { checked: 1 },
    errors: [{ message: /no Cluster "order". Did you mean "orders"/ }],
  });
});

t.test('does not pass when it cannot see any Cluster', async (t) => {
  t.match(await kbguard(['audit']), { status: 2, stderr: /pass --live or --state/ });
  t.match(await audit('--state platform.yaml'), { status: 2, stderr: /kbguard snapshot --all-namespaces/ });
});
