import { dump } from 'js-yaml';
import { run } from './processes.js';
import { KBGUARD } from './programs.js';

/** The objects as a YAML stream. */
export const yamlOf = (...objects) => objects.map((object) => dump(object, { noRefs: true })).join('---\n');

export const snapshotOf = (items, fields) => ({ apiVersion: 'kbguard.io/v1', kind: 'Snapshot', items, ...fields });

export const configOf = (fields) => ({ apiVersion: 'kbguard.io/v1', kind: 'Config', ...fields });

/** Runs the built program, without colour unless `env` asks for it. The options are `run`'s. */
export function kbguard(args, { env, ...options } = {}) {
  return run(process.execPath, [KBGUARD, ...args], { env: { FORCE_COLOR: '', NO_COLOR: '', ...env }, ...options });
}

/** As `kbguard`, with the JSON report's fields in place of `stdout`. */
export async function jsonRun(args, options) {
  const { stdout, ...rest } = await kbguard([...args, '--output', 'json'], options);
  return { ...rest, ...(stdout && JSON.parse(stdout)) };
}

/** The number of the first line that holds `words`. */
export const lineWith = (text, words) => text.split('\n').findIndex((line) => line.includes(words)) + 1;
