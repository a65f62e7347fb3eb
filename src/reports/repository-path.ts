import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { STANDARD_INPUT } from '../documents/text.js';

function repositoryRoot(): string {
  const start = process.cwd();
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return start;
}

/** Code hosts find a file by its path from the repository's root, with links resolved and forward slashes. */
export function repositoryPath(file: string | undefined): string | undefined {
  if (file === undefined || file === STANDARD_INPUT) return undefined;
  let real = resolve(file);
  try {
    real = realpathSync(file);
  } catch {
    // A report also names files that are missing.
  }
  return relative(repositoryRoot(), real).replaceAll(sep, '/');
}
