// Unpacks an engine into a folder of its own, with its registry's client. Nothing is installed system-wide.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '../support/processes.js';

const HOME = process.env.KBGUARD_FLOORS_DIR ?? join(tmpdir(), 'kbguard-floors');
const INSTALL_MINUTES = 15;

/** What a program printed. Throws if it fails. */
async function outputOf(program, args, options) {
  const { status, stdout, stderr } = await run(program, args.map(String), options);
  if (status !== 0) throw new Error(`${program} ended with ${status}: ${(stdout + stderr).slice(-2000)}`);
  return stdout;
}

const call = (cwd, program, ...args) => outputOf(program, args, { cwd, timeout: INSTALL_MINUTES * 60_000 });

function pomOf(artifacts) {
  const named = ([group, artifact, version]) =>
    `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
  const needs = artifacts.map((artifact) => `<dependency>${named(artifact.split(':'))}</dependency>`).join('');
  return `<project><modelVersion>4.0.0</modelVersion>${named(['io.kbguard', 'floors', 0])}<dependencies>${needs}</dependencies></project>`;
}

const INSTALLERS = {
  async conda(folder, packages) {
    rmSync(folder, { recursive: true });
    await call(
      HOME,
      'micromamba',
      'create',
      '-y',
      '-p',
      folder,
      '--override-channels',
      '-c',
      'conda-forge',
      ...packages,
    );
  },
  async debian(folder, packages) {
    const plan = await call(folder, 'apt-get', 'install', '--simulate', '--no-install-recommends', ...packages);
    const missing = [...plan.matchAll(/^Inst (\S+)/gm)].map(([, name]) => name);
    await call(folder, 'apt-get', 'download', ...new Set([...packages, ...missing]));
    for (const file of readdirSync(folder)) await call(folder, 'dpkg', '--extract', file, '.');
  },
  async maven(folder, artifacts) {
    writeFileSync(join(folder, 'pom.xml'), pomOf(artifacts));
    await call(folder, 'mvn', '-q', '-B', 'dependency:copy-dependencies', '-DoutputDirectory=lib');
  },
  async mavenZip(folder, [artifact]) {
    await call(folder, 'mvn', '-q', '-B', 'dependency:copy', `-Dartifact=${artifact}:zip`, '-DoutputDirectory=.');
    await call(
      folder,
      'unzip',
      '-q',
      readdirSync(folder).find((file) => file.endsWith('.zip')),
    );
    // The engine may run as another user.
    await call(folder, 'chmod', '-R', 'a+rX', '.');
  },
};

/** The folder that holds a source: `[installer, ...packages]`. */
export async function install([installer, ...packages]) {
  const folder = join(HOME, packages[0].replaceAll(/[^\w.]+/g, '-'));
  const mark = join(folder, 'installed');
  if (existsSync(mark)) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await INSTALLERS[installer](folder, packages);
  writeFileSync(mark, '');
  return folder;
}
