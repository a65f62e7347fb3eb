// Teams commit snapshots and configurations, and keep them across upgrades. The fixtures stand for those: never edit them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import t from 'tap';
import { loadConfig } from '#src/config/load.js';
import { RULE_IDS } from '#src/rules/index.js';
import { judge } from '#src/judge/judge.js';
import { loadState } from '#src/state/files/state-files.js';
import { clusterOf } from './support/objects.js';

const SNAPSHOT = join(import.meta.dirname, 'fixtures/revision-1/snapshot.json');
const CONFIG = join(import.meta.dirname, 'fixtures/revision-1/config.yaml');

t.test('a snapshot of revision 1 opens whole', async (t) => {
  const { items, complete, takenAt, kubernetesVersion } = JSON.parse(readFileSync(SNAPSHOT, 'utf8'));
  const state = await loadState([SNAPSHOT]);
  t.has(state, { revision: 1, takenAt: Date.parse(takenAt), kubernetesVersion });
  t.same(
    complete.filter((kind) => !state.knows(kind, { namespace: 'shop' })),
    [],
  );
  t.notOk(state.knows('Pod', { namespace: 'other' }));
  for (const { apiVersion, kind, ...fields } of items) {
    const { name, namespace } = fields.metadata;
    t.hasStrict(state.get(kind, name, namespace), fields, `${apiVersion} ${kind} ${name}`);
  }
});

t.test('a configuration of the first release opens whole', async (t) => {
  t.hasStrict(await loadConfig(CONFIG, RULE_IDS), load(readFileSync(CONFIG, 'utf8')));
});

t.test('together they still judge', async (t) => {
  const review = { object: clusterOf({}, { name: 'new', namespace: 'shop' }), namespace: 'shop' };
  const { findings } = judge(review, await loadState([SNAPSHOT]), await loadConfig(CONFIG, RULE_IDS));
  t.match(findings, [{ rule: 'memory/recommended', action: 'deny', message: /3Gi/ }]);
});
