import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { POLICIES } from '#src/config/config.js';
import { overDefaults } from '#src/config/defaults.js';
import { loadConfig } from '#src/config/load.js';
import { RULE_IDS } from '#src/rules/index.js';
import { folderWith } from '../support/folders.js';
import { ROOT } from '../support/programs.js';

const HEADER = 'apiVersion: kbguard.io/v1\nkind: Config\n';
const loadText = (t, text) => loadConfig(join(folderWith(t, { 'c.yaml': text }), 'c.yaml'), RULE_IDS);
const load = (t, text) => loadText(t, HEADER + text);

t.test('every shipped policy file is a valid configuration', async (t) => {
  const files = readdirSync(join(ROOT, 'policies')).filter((file) => file.endsWith('.yaml'));
  t.ok(files.length >= 3);
  for (const file of files) await t.resolves(loadConfig(join(ROOT, 'policies', file), RULE_IDS), file);
  t.same(
    await loadConfig(join(ROOT, 'policies/engines.yaml'), RULE_IDS),
    await loadConfig(),
    'read the same by both readers',
  );
  t.same(await loadConfig(join(ROOT, 'policies/default.yaml'), RULE_IDS), await loadConfig());
  t.same(Object.keys(overDefaults().policies), POLICIES);
});

t.test('strict.yaml raises two rules', async (t) => {
  const { rules } = await loadConfig(join(ROOT, 'policies/strict.yaml'), RULE_IDS);
  t.same(rules, { 'memory/recommended': 'deny', 'storage/empty-dir': 'deny' });
});

t.test('mappings merge, lists replace, and an empty key leaves the default', async (t) => {
  const config = await load(t, 'policies: { memory: warn }\noperator:\n  namespaces: [kb]\nrules:\nexceptions:\n');
  t.match(config, { policies: { memory: 'warn', storage: 'deny' }, operator: { users: [/kubeblocks/] } });
  t.same([config.operator.namespaces, config.rules, config.exceptions], [['kb'], {}, []]);
});

t.test('a bare off means off, and a bare date stays a date', async (t) => {
  const text =
    'policies: { quota: off }\nrules: { memory/floor: off }\nexceptions: [{ reason: r, expires: 2026-01-31 }]';
  const { policies, rules, exceptions } = await load(t, text);
  t.strictSame([policies.quota, rules['memory/floor'], exceptions[0].expires], ['off', 'off', '2026-01-31']);
});

t.test("changes a shipped engine's floor, and adds an engine", async (t) => {
  const floor = 'floor: { size: 1Gi, basis: ours }';
  const { engines } = await load(t, `engines:\n  mysql: { ${floor} }\n  mine: { definitions: [mine], ${floor} }`);
  t.match(engines, { mysql: { title: 'MySQL', floor: { size: '1Gi' } }, mine: { definitions: ['mine'] } });
});

t.test('exceptions may name policies and patterns', async (t) => {
  await t.resolves(load(t, "exceptions: [{ rules: [memory, 'memory/*', '*', memory/floor], reason: r }]"));
});

t.test('a mistake names its file, its line and what was meant', async (t) => {
  const cases = {
    'polices: {}': /c.yaml:3: polices is not a known field. Did you mean "policies"/,
    'policies:\n  memory: warn\n  storge: warn': /:5: policies.storge .* Did you mean "storage"/,
    'policies:\n  memory: warning': /:4: policies.memory must be "deny", .* Fix: write warn/,
    'operator:\n  zzz: 1': /:4: .* The fields here are users and namespaces/,
    'mode: off': /:3: mode must be "deny", "warn" or "audit", but is "off"/,
    'rules:\n  memory/flor: warn': /:4: .* names no rule: "memory\/flor". Fix: write memory\/floor/,
    'rules:\n  storage/floor: warn': /Fix: write memory\/floor/,
    'rules:\n  memory: warn': /under "policies"/,
    'exceptions:\n- reason: r\n  rules:\n  - memory/flor': /:6: exceptions\[0\].rules\[0\] .* write memory\/floor/,
    'skipAnnotation:\n  forbiddenRules: [memry]': /:4: .* Fix: write memory,/,
    'exceptions:\n- names: [db]': /:4: exceptions\[0\].reason is required/,
    'exceptions:\n- reasn: r': /^[^\n]*Did you mean "reason"[^\n]*$/,
    'exceptions:\n- reason: " "': /must be text that is not blank/,
    'exceptions:\n- reason: r\n  names: db': /:5: .* must be a list/,
    'exceptions:\n- reason: r\n  names:': /:5: .* must be a list, but is empty/,
    'exceptions:\n- reason: r\n  labels: { env: }': /:5: .* must be text, but is empty/,
    'exceptions:\n- reason: r\n  expires: 31.01.2026': /:5: .* must be a date such as/,
    'exceptions:\n- reason: r\n  expires: 2026-02-30': /:5: .* is not in the calendar/,
    'engines:\n  mysql:\n    floor: { size: 512m, basis: b }': /:5: engines.mysql.floor.size must be a size such as/,
    'engines:\n  mysql:\n    flor: {}': /:5: .* Did you mean "floor"/,
    'engines:\n  postgressql: { title: P }': /:4: .* needs definitions. Fix: rename it to postgresql/,
    'storage:\n  sizeRanges:\n    mine: { min: 1Gi }': /:5: .* needs title and provisioners/,
    'scheduling:\n  nodePools:\n  - { name: a, maxNodes: 1, allocatable: { memory: 8GB } }': /:5: .* a quantity/,
    'platforms:\n  mine: { role: autoscaler }': /:4: .* needs title and source/,
    'platforms:\n  aws:\n    instanceTypes:\n      x: { names: "(" }': /:6: .*names is not a regular expression/,
    'contact: 1\nmode: x': /:3: contact must be text.*\n.*c.yaml:4: mode/,
    '---\nmode: warn': /:4: a configuration is one document/,
    'mode: [': /:3: not valid YAML/,
  };
  for (const [text, located] of Object.entries(cases)) await t.rejects(load(t, text), { located }, text);
  await t.rejects(loadText(t, 'mode: warn'), { located: /:1: a configuration starts with "apiVersion: kbguard.io/ });
  await t.rejects(loadText(t, '# nothing\n'), { located: /the file is empty/ });
  await t.rejects(loadConfig(folderWith(t), RULE_IDS), { located: /this is a folder/ });
});
