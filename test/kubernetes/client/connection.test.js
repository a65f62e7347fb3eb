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
import { eventually, freePort, run } from '../../support/processes.js';
import { findProgram, needing } from '../../support/programs.js';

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

t.test('one request after another shares a connection', async (t) => {
  const ports = createServer({ cert, key }, (request, response) => response.end(String(request.socket.remotePort)));
  const cluster = { server: `https://${await listen(ports)}` };
  const connection = await connect({ kubeconfig: kubeconfigOf({ cluster }) });
  const first = await connection.get('/');
  t.same(await connection.get('/'), first);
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

const withKubectl = await needing(['kubectl']);

/** What the server saw of the first request of kubectl, and of the built kbguard, with what each printed. */
async function besideKubectl(fields, target = echo) {
  const kubeconfig = kubeconfigOf(fields);
  const kubectl = await findProgram('kubectl');
  async function observe(ask) {
    const requests = [];
    const note = ({ headersDistinct }) => requests.push(Object.entries(headersDistinct));
    target.on('request', note);
    const { stderr } = await ask().finally(() => target.off('request', note));
    const headers = requests[0]?.filter(([name]) => /^(authorization|impersonate)/.test(name));
    return { headers: headers && Object.fromEntries(headers), stderr };
  }
  const theirs = await observe(() => run(kubectl, ['--kubeconfig', kubeconfig, 'get', '--raw', '/']));
  return { theirs, ours: await observe(() => kbguard(['snapshot', '--kubeconfig', kubeconfig])) };
}

const script = (name, ...lines) => write(name, ['#!/bin/sh', ...lines].join('\n'));
const PLUGIN_API = 'client.authentication.k8s.io/v1';
const credentialWith = (token) =>
  `printf '{"apiVersion": "${PLUGIN_API}", "kind": "ExecCredential", "status": {"token": "%s"}}' "${token}"`;
const pluginUser = (command, more) => ({
  exec: { apiVersion: PLUGIN_API, interactiveMode: 'IfAvailable', command, ...more },
});

t.test('a kubeconfig that kubectl takes gives the same request', withKubectl, async (t) => {
  const [staging, c] = [
    { cluster: 'c', user: 'u' },
    { server, 'certificate-authority': 'ca.crt' },
  ];
  const impersonation = { as: 'José', 'as-uid': '7', 'as-groups': ['dba', 'a, b'], 'as-user-extra': { 'a/b': ['x'] } };
  const plain = createHttpServer((_, response) => response.end('{}'));
  write('kubectl-token', 'from-a-file\n');
  for (const [title, fields, headers, target] of [
    [
      'a context with no cluster and a cluster with no server, neither in use',
      {
        contexts: [{ name: 'half', context: {} }, { name: 'bare' }, { name: 'staging', context: staging }],
        clusters: [{ name: 'half', cluster: { server: '' } }, { name: 'bare' }, { name: 'c', cluster: c }],
      },
      { authorization: ['Bearer good'] },
    ],
    ['impersonation', { user: { token: 'good', ...impersonation } }, { 'impersonate-group': ['dba', 'a, b'] }],
    ['a token file', { user: { tokenFile: 'kubectl-token' } }, { authorization: ['Bearer from-a-file'] }],
    ['plain HTTP, which gets no token', { cluster: { server: `http://${await listen(plain)}` } }, {}, plain],
  ]) {
    const { ours, theirs } = await besideKubectl(fields, target);
    t.has(theirs.headers, headers);
    t.strictSame(ours.headers, theirs.headers, title);
  }
});

t.test('a plugin is run as kubectl runs it', withKubectl, async (t) => {
  const command = script(
    'talkative',
    'cat > /dev/null',
    'echo "open $LOGIN_PAGE to log in" >&2',
    credentialWith('$(printf %s "$KUBERNETES_EXEC_INFO" | base64 | tr -d "\\n")'),
  );
  const env = [{ name: 'LOGIN_PAGE', value: 'the portal' }];
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'staging' } }];
  const execInfo = ({ headers }) => JSON.parse(Buffer.from(headers.authorization[0].slice('Bearer '.length), 'base64'));
  for (const provideClusterInfo of [false, true]) {
    const user = pluginUser(command, { env, provideClusterInfo });
    const { ours, theirs } = await besideKubectl({ user, cluster: { extensions } });
    t.strictSame(execInfo(ours), execInfo(theirs));
    for (const { stderr } of [ours, theirs]) t.match(stderr, 'open the portal to log in\n');
  }
});

t.test('a plugin gets the end of its input at once, and runs again when its token has expired', async (t) => {
  const expired = `echo "{\\"status\\": {\\"token\\": \\"$$\\", \\"expirationTimestamp\\": \\"2020-01-01T00:00:00Z\\"}}"`;
  const user = pluginUser(script('reading', 'read answer', 'echo "no answer" >&2', expired));
  const printed = [];
  const connection = await connect({
    kubeconfig: kubeconfigOf({ user }),
    onPluginOutput: (line) => printed.push(line),
  });
  const token = async () => (await connection.get('/')).body.authorization;
  const first = await token();
  await eventually('a new token', async () => (await token()) !== first);
  t.same(printed.slice(0, 2), ['no answer', 'no answer']);
});

t.test('each failure has one message that names its cause', async (t) => {
  const closed = `https://127.0.0.1:${await freePort()}`;
  const plugin = write('failing', '#!/bin/sh\nexit 3');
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
    [withConfig({ contexts: [{ name: 'staging' }] }), /names no cluster in its context "staging"/],
    [withConfig({ cluster: { server: '' } }), /gives no server for the cluster "c"/],
    [withConfig({ user: { token: 1234 } }), /the kubeconfig's users\[0\].user.token has the wrong type\.$/],
    [withConfig({ user: { token: 'hunter\n2' } }), /Invalid character in header content \["Authorization"\]\.$/],
    [withConfig({ cluster: { server: closed } }), /^cannot reach the cluster at https.*: the connection was refused/],
    [withConfig({ cluster: { 'certificate-authority': undefined } }), /^cannot trust the cluster at/],
    [withConfig({ cluster: { 'certificate-authority': 'lost.crt' } }), /cannot get the credentials.*lost\.crt/],
    [withConfig({ user: { token: 'expired' } }), /does not accept these credentials \(401/],
    [
      withConfig({ user: { exec: { command: plugin } } }),
      /credentials of the context "staging": its plugin .* status 3\.$/,
    ],
    [withConfig({ user: pluginUser('./absent', { installHint: 'Ask Sam.' }) }), /is not installed\.\nAsk Sam\.$/],
    [withConfig({ user: pluginUser(script('mute')) }), /printed no ExecCredential/],
  ]) {
    const error = await ask(options).catch((error) => error);
    t.type(error, InputError);
    t.match(error.located, message);
  }
});
