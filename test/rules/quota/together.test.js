import t from 'tap';
import { checkIn } from '../../support/checking.js';
import { yamlOf } from '../../support/cli.js';
import { folderWith } from '../../support/folders.js';
import { clusterOf, platform, sized } from '../../support/objects.js';

const quota = (namespace, used = '0') => ({
  apiVersion: 'v1',
  kind: 'ResourceQuota',
  metadata: { name: 'team', namespace },
  spec: { hard: { 'requests.memory': '5Gi' } },
  status: { used: { 'requests.memory': used } },
});
const db = (name, memory, metadata, fields) =>
  clusterOf({ replicas: 1, resources: sized(memory), ...fields }, { name, namespace: 'shop', ...metadata });
const nameless = db(undefined, '3Gi', { generateName: 'db-' });

async function findingsOf(t, clusters, { used, stored = [] } = {}) {
  const state = yamlOf(...platform(), quota('shop', used), quota('lab'), ...stored);
  const files = Object.fromEntries(clusters.map((cluster, at) => [`apps/${at}.yaml`, yamlOf(cluster)]));
  const { results } = await checkIn(folderWith(t, { ...files, 'state.yaml': state }), 'apps --state state.yaml');
  t.equal(results.length, clusters.length);
  return results.flatMap(({ name, findings }) =>
    findings.flatMap((finding) => (finding.rule.startsWith('quota/') ? { name, ...finding } : [])),
  );
}

const CASES = {
  'two that do not fit at once': [[db('a', '3Gi'), db('b', '3Gi')], ['b together']],
  'each that comes after': [
    [db('a', '2Gi'), db('b', '2Gi'), db('c', '2Gi'), db('d', '2Gi')],
    ['c together', 'd together'],
  ],
  'beside what is used': [[db('a', '2Gi'), db('b', '2Gi')], ['b together'], { used: '2Gi' }],
  'generated names': [[nameless, nameless], ['db- together']],
  'an exact fit': [[db('a', '3Gi'), db('b', '2Gi')], []],
  'other namespaces': [[db('a', '3Gi'), db('b', '3Gi', { namespace: 'lab' })], []],
  'one name twice': [[db('a', '3Gi'), db('a', '3Gi')], []],
  'a name that is replaced by less': [[db('a', '3Gi'), db('a', '1Gi'), db('b', '3Gi')], []],
  'a denied Cluster': [[db('a', '3Gi', {}, { componentDef: 'nonesuch' }), db('b', '3Gi')], []],
  'one that is too large alone': [[db('a', '1Gi'), db('b', '6Gi'), db('c', '1Gi')], ['b exceeded']],
  'one that exists already': [[db('a', '3Gi'), db('b', '2Gi')], [], { used: '3Gi', stored: [db('a', '3Gi')] }],
  'one that grows': [[db('a', '3Gi'), db('b', '3Gi')], ['b together'], { used: '2Gi', stored: [db('a', '2Gi')] }],
};

for (const [title, [clusters, expected, state]] of Object.entries(CASES)) {
  t.test(title, async (t) => {
    const found = await findingsOf(t, clusters, state);
    t.same(
      found.map(({ name, rule }) => `${name} ${rule.replace('quota/', '')}`),
      expected,
    );
  });
}

t.test('says who takes the rest', async (t) => {
  const [{ action, message }] = await findingsOf(t, [db('a', '2Gi'), db('b', '2Gi'), db('c', '2Gi')]);
  t.equal(action, 'warn');
  t.match(message, /adds 2Gi .*, and 4Gi more is checked with it, for "a" and "b"\. .* has 5Gi of 5Gi left/);
});
