import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { InputError } from '../util/errors.js';
import { STATE_FILE_BYTES } from './limits.js';
import { decode } from './text.js';

function git(cwd: string, args: string[], failure: string, input = ''): Buffer {
  const { error, status, stdout } = spawnSync('git', args, { cwd, input, maxBuffer: STATE_FILE_BYTES });
  if (error)
    throw new InputError(`--base-ref needs git, which could not be run (${error.message}). Use --base instead.`);
  if (status !== 0) throw new InputError(failure);
  return stdout;
}

/** What `git cat-file --batch` prints: for each name a header, and then the content unless it is missing. */
function* contentsOf(output: Buffer): Generator<string | undefined> {
  for (let at = 0; at < output.length;) {
    const start = output.indexOf('\n', at) + 1;
    const size = /^[\da-f]+ \w+ (\d+)\n/.exec(output.toString('latin1', at, start))?.[1];
    at = size === undefined ? start : start + Number(size) + 1;
    yield size === undefined ? undefined : decode(output.subarray(start, at - 1));
  }
}

/** The text at a commit of these files, and of the manifests deleted since, which may have moved. By real path. */
export function textsAt(ref: string, files: string[]): Map<string, string> {
  const real = files.map((file) => realpathSync(file));
  const outside = (file = '') => `--base-ref needs the manifests to be in one git repository, but ${file} is not.`;
  const root = git(dirname(real[0] ?? '.'), ['rev-parse', '--show-toplevel'], outside(files[0]))
    .toString()
    .trimEnd();
  const unknown = `git knows no commit "${ref}". In a shallow clone, fetch it first.`;
  if (ref.startsWith('-')) throw new InputError(unknown);
  const commit = git(root, ['rev-parse', '--verify', `${ref}^{commit}`], unknown)
    .toString()
    .trim();

  const names = real.map((file) => relative(root, file).replaceAll(sep, '/'));
  const stray = names.findIndex((name) => name.startsWith('../'));
  if (stray >= 0) throw new InputError(outside(files[stray]));
  const unread = `git could not read "${ref}".`;
  const deleted = git(root, ['diff', '--name-only', '-z', '--no-renames', '--diff-filter=D', commit, '--'], unread)
    .toString()
    .split('\0')
    .filter((name) => /\.(?:ya?ml|json)$/i.test(name));
  const wanted = [...new Set([...names, ...deleted])].filter((name) => !name.includes('\n'));
  const input = wanted.map((name) => `${commit}:${name}\n`).join('');
  const texts = [...contentsOf(git(root, ['cat-file', '--batch'], unread, input))];
  return new Map(wanted.flatMap((name, i) => (texts[i] === undefined ? [] : [[join(root, name), texts[i]]])));
}
