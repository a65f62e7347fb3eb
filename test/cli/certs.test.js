import { X509Certificate } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { run } from '../support/processes.js';
import { KBGUARD } from '../support/programs.js';

const certs = (cwd, ...args) => run(process.execPath, [KBGUARD, 'certs', ...args], { cwd });
const certificateAt = (...path) => new X509Certificate(readFileSync(join(...path)));
const modeOf = (...path) => statSync(join(...path)).mode & 0o777;

t.test('writes a CA and a certificate for loopback, with private keys', async (t) => {
  const folder = t.testdir();
  t.match(await certs(folder), { status: 0, stderr: /Wrote to certs/ });
  t.same(readdirSync(join(folder, 'certs')), ['ca.crt', 'ca.key', 'tls.crt', 'tls.key']);
  const leaf = certificateAt(folder, 'certs/tls.crt');
  t.ok(leaf.verify(certificateAt(folder, 'certs/ca.crt').publicKey));
  t.ok(leaf.checkHost('localhost') && leaf.checkIP('127.0.0.1') && leaf.checkIP('::1'));
  t.ok(Date.parse(leaf.validFrom) < Date.now() - 60_000, 'it is valid for a clock that is behind');
  t.same([modeOf(folder, 'certs/ca.key'), modeOf(folder, 'certs/tls.key')], [0o600, 0o600]);
});

t.test('replaces a key only with --force', async (t) => {
  const folder = t.testdir({ 'tls.key': 'mine' });
  t.match(await certs(folder, '--dir', '.'), { status: 2, stderr: /already holds tls\.key.*--force/ });
  t.same(readdirSync(folder), ['tls.key']);
  t.equal(readFileSync(join(folder, 'tls.key'), 'utf8'), 'mine');

  t.match(await certs(folder, '--dir', '.', '--force', '--host', 'a.b.svc', '--host', '127.0.0.2'), { status: 0 });
  t.equal(certificateAt(folder, 'tls.crt').subjectAltName, 'DNS:a.b.svc, IP Address:127.0.0.2');
  t.equal(modeOf(folder, 'tls.key'), 0o600, "the old file's mode is not kept");
});

t.test('names the cause of bad input', async (t) => {
  const folder = t.testdir({ file: '' });
  t.match(await certs(folder, '--host', 'localhost:8443'), { status: 2, stderr: /"localhost:8443" is not one DNS/ });
  t.notOk(existsSync(join(folder, 'certs')));
  t.match(await certs(folder, '--dir', 'file'), { status: 2, stderr: /file: cannot write there/ });
});
