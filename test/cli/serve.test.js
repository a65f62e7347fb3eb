import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import t from 'tap';
import { makeCertificates } from '#src/server/certificates/make-certificates.js';
import { run } from '../support/processes.js';
import { KBGUARD, ROOT } from '../support/programs.js';

t.test('a server that cannot start says why in one message, and exits with 2', async (t) => {
  const { cert, key } = await makeCertificates({ hosts: ['127.0.0.1'] });
  const cwd = t.testdir({
    'tls.crt': cert,
    'tls.key': key,
    'bad.yaml': 'apiVersion: kbguard.io/v1\nkind: Config\nmdoe: warn',
  });
  const occupant = createServer().listen(0, '127.0.0.1');
  t.teardown(() => occupant.close());
  await once(occupant, 'listening');
  const { port } = occupant.address();

  const tls = ['--tls-cert=tls.crt', '--tls-key=tls.key'];
  const state = `--state=${join(ROOT, 'examples/state')}`;
  const rows = [
    [[state], 'needs a certificate'],
    [[state, '--tls-cert=tls.crt'], '--tls-cert and --tls-key are needed together'],
    [['--tls-secret=kbguard/tls'], '--service and --webhook-configuration are needed together'],
    [[state, '--tls-secret=kbguard/tls'], 'cannot be used with'],
    [[state, ...tls, '--port=https'], 'Give a port'],
    [[state, '--tls-cert=gone.crt', '--tls-key=tls.key'], 'gone.crt: no such file'],
    [[state, ...tls, '--config=bad.yaml'], /bad\.yaml:3: .*mode/],
    [[state, ...tls, `--port=${port}`, '--metrics-port=0'], `cannot listen on 127.0.0.1:${port}: the port is in use`],
    [tls, 'no kubeconfig'],
  ];
  for (const [args, message] of rows) {
    const command = [KBGUARD, 'serve', '--host=127.0.0.1', '--port=0', ...args];
    const result = await run(process.execPath, command, { cwd, env: { KUBECONFIG: join(cwd, 'none') } });
    t.match(result, { status: 2, stdout: /^$/, stderr: message }, String(message));
    t.notMatch(result.stderr, /^\s+at /m);
  }
});
