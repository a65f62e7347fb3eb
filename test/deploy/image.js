// Builds the Dockerfile with buildah and runs it: `npm run test:image`. It is too slow for `npm test`.
// Nothing is downloaded: the base holds this machine's Node, and packages come from the cache that `npm ci` filled.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { clusterOf } from '../support/objects.js';
import { run, start } from '../support/processes.js';
import { needing, ROOT } from '../support/programs.js';
import { badCluster, PROGRAMS, startCluster } from './installation.js';

const TIMEOUT_MS = 900_000;
const output = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' }).trim();
const pathOf = (name) => output('sh', '-c', `command -v ${name} || true`);
const copy = (from, to) => cpSync(realpathSync(from), to, { recursive: true });

/** A build context for a base with what the Dockerfile asks of it, and no more. */
function writeBase(folder) {
  const root = join(folder, 'root');
  const programs = { '/usr/local/bin/node': process.execPath, '/bin/sh': '/bin/sh' };
  for (const name of ['env', 'ln', 'rm', 'chmod']) programs[`/usr/bin/${name}`] = pathOf(name);
  for (const [place, program] of Object.entries(programs)) {
    copy(program, join(root, place));
    for (const library of output('ldd', program).match(/\/\S+(?= \(0x)/g)) copy(library, join(root, library));
  }
  copy(join(realpathSync(pathOf('npm')), '../..'), join(root, 'opt/npm'));
  mkdirSync(join(root, 'tmp'));
  const lines = [
    'FROM scratch',
    'COPY root /',
    'ENV PATH=/usr/local/bin:/usr/bin:/bin npm_config_offline=true npm_config_cache=/npm-cache',
    `ENV npm_config_registry=${output('npm', 'config', 'get', 'registry')}`,
    'RUN ln -s /opt/npm/bin/npm-cli.js /usr/local/bin/npm',
  ];
  writeFileSync(join(folder, 'Dockerfile'), lines.join('\n'));
  return folder;
}

/** Builds the image, and gives its entry point and buildah's arguments for running a command in it. */
async function buildImage(folder) {
  const storage = ['--storage-driver=vfs', `--root=${folder}/storage`, `--runroot=${folder}/run`];
  async function buildah(...args) {
    const { status, stdout, stderr } = await run('buildah', [...storage, ...args], { timeout: TIMEOUT_MS });
    if (stderr.includes('ENOTCACHED')) throw new Error("npm's cache lacks a package: run `npm ci` first");
    if (status !== 0) throw new Error(`buildah ${args.join(' ')}\n${stdout}\n${stderr}`);
    return stdout.trim();
  }
  const build = (...args) => buildah('build', '--isolation=chroot', '--pull-never', ...args);
  await build('--tag=localhost/base', writeBase(join(folder, 'base')));
  const cache = `--volume=${output('npm', 'config', 'get', 'cache')}:/npm-cache`;
  await build('--tag=localhost/kbguard', '--build-arg=BASE_IMAGE=localhost/base', cache, ROOT);

  const { config } = JSON.parse(await buildah('inspect', '--type=image', 'localhost/kbguard')).OCIv1;
  const container = await buildah('from', '--pull-never', 'localhost/kbguard');
  const inside = (command, flags = []) => [...storage, 'run', '--isolation=chroot', ...flags, container, ...command];
  return { entrypoint: config.Entrypoint, inside };
}

const skip = !pathOf('buildah') && 'buildah not found';
if (skip && process.env.CI === 'true') throw new Error(skip);

t.setTimeout(TIMEOUT_MS);
t.test('the image', { skip }, async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'kbguard-image-'));
  t.teardown(() => rmSync(folder, { recursive: true, force: true }));
  const { entrypoint, inside } = await buildImage(folder);
  const exec = (command, options) => run('buildah', inside(command), options);
  const evaluate = async (code) => JSON.parse((await exec(['node', '-p', `JSON.stringify(${code})`])).stdout);

  await t.test('is not root, and has only what production needs', async (t) => {
    t.equal(await evaluate('process.getuid()'), 65532);
    const contents = await evaluate('fs.readdirSync("/opt/kbguard")');
    t.same(contents, ['dist', 'docs', 'node_modules', 'package.json', 'policies']);
    const { packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
    const forDevelopment = Object.keys(packages).filter((path) => packages[path].dev);
    t.same(await evaluate(`${JSON.stringify(forDevelopment)}.filter((p) => fs.existsSync("/opt/kbguard/" + p))`), []);
  });

  await t.test("runs in a CI job's shell", async (t) => {
    const input = JSON.stringify(badCluster());
    t.match(await exec(['sh', '-c', 'kbguard check -'], { input }), { status: 1, stdout: /512m/ });
    t.match(await exec(['sh', '-c', 'kbguard explain memory/floor']), { status: 0, stdout: /memory\/floor/ });
  });

  await t.test("runs as the chart's pod, on its service account's files", await needing(PROGRAMS), async (t) => {
    const cluster = await startCluster(t);
    await cluster.installKubeBlocks();
    await cluster.helm('install', {}, '--create-namespace');
    const pod = await cluster.preparePod();
    const account = join(pod.root, 'account');
    copy(cluster.caFile, join(account, 'ca.crt'));
    writeFileSync(join(account, 'token'), pod.token);
    chmodSync(join(account, 'ca.crt'), 0o644);

    const { hostname, port } = new URL(cluster.url);
    const flags = [
      `--env=KUBERNETES_SERVICE_HOST=${hostname}`,
      `--env=KUBERNETES_SERVICE_PORT=${port}`,
      `--volume=${account}:/var/run/secrets/kubernetes.io/serviceaccount:ro`,
      ...pod.container.volumeMounts.map(({ mountPath }) => `--volume=${pod.root}${mountPath}:${mountPath}:ro`),
    ];
    const server = start('buildah', inside([...entrypoint, ...pod.args, '--shutdown-delay=0'], flags));
    try {
      await pod.ready(server);
      t.match((await cluster.answers(403, badCluster())).body.message, /clusters.kbguard.io" denied/);
      t.equal((await cluster.dryRun(clusterOf())).status, 201);
    } finally {
      await server.stop('SIGTERM');
    }
  });
});
