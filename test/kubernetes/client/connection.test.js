import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { connect as connectTcp } from 'node:net';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { makeCertificates } from '#src/server/certificates/make-certificates.js';
import { InputError } from '#src/util/errors.js';
import { connect } from '#src/kubernetes/client/connection.js';
import { kbguard } from '../../support/cli.js';
import { freePort } from '../../support/processes.js';

const folder = t.testdir();
process.env.HOME = folder;
delete process.env.KUBECONFIG;
delete process.env.KUBERNETES_SERVICE_HOST;

async function listen(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

function write(name, content) {
  writeFileSync(join(folder, name), content, { mode: 0o700 });
  return join(folder, name);
}

const { ca, cert, key } = await makeCertificates({ hosts: ['127.0.0.1'] });
write('ca.crt', ca);
const echo = createServer({ cert, key }, async (request, response) => {
  const { authorization, 'content-type': type } = request.headers;
  response.writeHead(authorization?.includes('expired') ? 401 : 200);
  response.end(JSON.stringify({ authorization, type, sent: await text(request) }));
});
const server = `https://${await listen(echo)}`;

let files = 0;
function kubeconfigOf({ user = { token: 'good' }, cluster, ...rest } = {}, name = `config-${files++}`) {
  const config = {
    clusters: [{ name: 'c', cluster: { server, 'certificate-authority': 'ca.crt', ...cluster } }],
    users: [{ name: 'u', user }],
    contexts: [{ name: 'staging', context: { cluster: 'c', user: 'u' } }],
    'current-context': 'staging',
  };
  return write(name, JSON.stringify({ ...config, ...rest }));
}

const ask = async (options) => (await (await connect(options)).request('GET', '/')).body;
const askWith = (fields) => ask({ kubeconfig: kubeconfigOf(fields) });

t.test('a request carries the token and a JSON body', async (t) => {
  const connection = await connect({ kubeconfig: kubeconfigOf() });
  t.same(await connection.request('PATCH', '/', { a: 'é' }, 'application/merge-patch+json'), {
    status: 200,
    body: { authorization: 'Bearer good', type: 'application/merge-patch+json', sent: '{"a":"é"}' },
  });
});

t.test('KUBECONFIG is merged as kubectl merges it', async (t) => {
  const paths = [join(folder, 'absent'), kubeconfigOf({ user: { token: 'first' } }), kubeconfigOf()];
  process.env.KUBECONFIG = paths.join(delimiter);
  t.teardown(() => delete process.env.KUBECONFIG);
  t.match(await ask(), { authorization: 'Bearer first' });
});

t.test('a context needs no user', async (t) => {
  t.same(await askWith({ contexts: [{ name: 'staging', context: { cluster: 'c' } }] }), { sent: '' });
});

t.test('a rotated token is picked up when the old one is refused', async (t) => {
  write('token', 'expired\n');
  const fromFile = await connect({ kubeconfig: kubeconfigOf({ user: { tokenFile: 'token' } }) });
  write('token', 'rotated\n');
  t.match(await fromFile.request('GET', '/'), { body: { authorization: /^Bearer rotated$/ } });

  const inline = await connect({ kubeconfig: kubeconfigOf({ user: { token: 'expired' } }, 'rewritten') });
  kubeconfigOf({}, 'rewritten');
  t.match(await inline.request('GET', '/'), { body: { authorization: 'Bearer good' } });
});

t.test('an exec plugin runs once for many requests', async (t) => {
  write('plugin', `#!/bin/sh\necho "{\\"status\\": {\\"token\\": \\"process-$$\\"}}"`);
  const connection = await connect({ kubeconfig: kubeconfigOf({ user: { exec: { command: './plugin' } } }) });
  const replies = await Promise.all([1, 2, 3].map(() => connection.request('GET', '/')));
  t.match([...new Set(replies.map(({ body }) => body.authorization))].join(), /^Bearer process-\d+$/);
});

async function startProxy(t) {
  const [tunnels, sockets] = [[], []];
  t.teardown(() => sockets.forEach((socket) => socket.destroy()));
  const proxy = createHttpServer().on('connect', ({ url }, client) => {
    tunnels.push(`https://${url}`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    const upstream = connectTcp(echo.address().port, '127.0.0.1');
    sockets.push(...[client, upstream].map((socket) => socket.on('error', () => {})));
    client.pipe(upstream).pipe(client);
  });
  return { cluster: { 'proxy-url': `http://${await listen(proxy)}` }, tunnels };
}

t.test('proxy-url is used', async (t) => {
  const { cluster, tunnels } = await startProxy(t);
  t.match(await askWith({ cluster }), { authorization: /good/ });
  t.same(tunnels, [server]);
});

// The build leaves a part of the client library out, so what works from build/ need not work from dist/.
t.test('the bundled program has the same ways in', async (t) => {
  const { cluster, tunnels } = await startProxy(t);
  write('bundled-token', 'from-a-file\n');
  write('bundled-plugin', `#!/bin/sh\necho '{"status": {"token": "from-a-plugin"}}'`);
  for (const [fields, token] of [
    [{ user: { tokenFile: 'bundled-token' } }, 'from-a-file'],
    [{ user: { exec: { command: './bundled-plugin' } } }, 'from-a-plugin'],
    [{ user: { token: 'by-proxy' }, cluster }, 'by-proxy'],
  ]) {
    const asked = once(echo, 'request');
    const { stderr } = await kbguard(['snapshot', '--kubeconfig', kubeconfigOf(fields)]);
    t.match(stderr, /does not answer as a Kubernetes API server does/);
    t.equal((await asked)[0].headers.authorization, `Bearer ${token}`);
  }
  t.equal(tunnels[0], server);
});

t.test('each failure has one message that names its cause', async (t) => {
  const closed = `https://127.0.0.1:${await freePort()}`;
  const plugin = write('failing', '#!/bin/sh\necho "session expired" >&2; exit 1');
  const withConfig = (fields) => ({ kubeconfig: kubeconfigOf(fields) });
  for (const [options, message] of [
    [{}, /^no kubeconfig: .*\.kube.config does not exist/],
    [{ kubeconfig: join(folder, 'absent') }, /absent: cannot read the kubeconfig: no such file/],
    [
      { kubeconfig: write('broken', 'a: b\ntoken: [hunter2') },
      /broken:\d: the kubeconfig is not valid YAML: [\w ]+\.$/,
    ],
    [{ kubeconfig: write('empty', '') }, /sets no current context. It has no contexts/],
    [{ ...withConfig(), context: 'prod' }, /has no context "prod". Choose "staging" with --context/],
    [withConfig({ clusters: [] }), /lacks the cluster "c"/],
    [withConfig({ users: [] }), /lacks the user "u"/],
    [withConfig({ cluster: { server: closed.replace('https', 'http') } }), /without TLS/],
    [withConfig({ cluster: { server: closed } }), /^cannot reach the cluster at https.*: the connection was refused/],
    [withConfig({ cluster: { 'certificate-authority': undefined } }), /^cannot trust the cluster at/],
    [withConfig({ cluster: { 'certificate-authority': 'lost.crt' } }), /cannot get the credentials.*lost\.crt/],
    [withConfig({ user: { token: 'expired' } }), /does not accept these credentials \(401/],
    [withConfig({ user: { exec: { command: plugin } } }), /credentials of the context "staging": session expired$/],
  ]) {
    const error = await ask(options).catch((error) => error);
    t.type(error, InputError);
    t.match(error.located, message);
  }
});
