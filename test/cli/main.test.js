import { closeSync, openSync } from 'node:fs';
import t from 'tap';
import { overDefaults } from '#src/config/defaults.js';
import { version } from '#src/util/package-files.js';
import { explanation } from '#src/reports/explanation.js';
import { RULES } from '#src/rules/index.js';
import { kbguard } from '../support/cli.js';
import { start } from '../support/processes.js';
import { KBGUARD } from '../support/programs.js';

t.test('--version', async (t) => {
  t.same(await kbguard(['--version']), { status: 0, stdout: `${version()}\n`, stderr: '' });
});

t.test('every command has help with examples', async (t) => {
  for (const command of [[], ['check'], ['audit'], ['snapshot'], ['explain'], ['serve'], ['certs']]) {
    t.match(await kbguard([...command, '--help']), { status: 0, stdout: /\nExamples:\n/ }, `kbguard ${command}`);
  }
});

t.test('a missing or wrong command is bad usage', async (t) => {
  t.match(await kbguard([]), { status: 2, stdout: /^$/, stderr: /^Usage: kbguard/ });
  t.match(await kbguard(['chek']), { status: 2, stderr: /Did you mean check/ });
});

t.test('bad usage is status 2 even if standard error cannot be written', async (t) => {
  const readOnly = openSync(KBGUARD, 'r');
  t.teardown(() => closeSync(readOnly));
  for (const [args, stderr] of [
    [['chek'], readOnly],
    [['check', 'absent.yaml'], 'pipe'],
  ]) {
    const { child, ended } = start(process.execPath, [KBGUARD, ...args], { stdio: ['ignore', 'ignore', stderr] });
    child.stderr?.destroy();
    t.same(await ended, [2, null]);
  }
});

t.test('explain lists the rules, or those of a policy', async (t) => {
  const idsIn = (text) => text.match(/^\S+(?= +(deny|warn) +\S)/gm);
  const ids = RULES.map(({ id }) => id).sort();
  t.same(idsIn((await kbguard(['explain'])).stdout), ids);
  t.same(
    idsIn(explanation('storage')),
    ids.filter((id) => id.startsWith('storage/')),
  );
});

t.test('explain shows examples, and how to waive a rule', async (t) => {
  const page = explanation('memory/floor');
  t.match(page, /^memory\/floor \(default action: deny\)\n/);
  t.match(page, /This is flagged:\n\n {4}apiVersion[^]*This passes:[^]*kbguard.io\/skip: memory\/floor/);
  t.notMatch(page, '```');
  const strict = explanation('memory/floor', false, overDefaults({ skipAnnotation: { allowed: false } }));
  t.notMatch(strict, 'kbguard.io/skip', 'but not by an annotation that the configuration forbids');
  t.match(strict, 'exceptions:');
  t.equal(explanation('[memory/floor]'), page);
});

t.test('explain gives the nearest id for a wrong one', async (t) => {
  t.match(await kbguard(['explain', 'memory/flor']), { status: 2, stderr: /Did you mean memory\/floor\?/ });
  t.throws(() => explanation('class-exists'), /Did you mean storage\/class-exists/);
});
