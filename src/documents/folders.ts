import { statSync } from 'node:fs';
import { join } from 'node:path';
import { STANDARD_INPUT } from './text.js';

export function isFolder(path: string): boolean {
  try {
    return path !== STANDARD_INPUT && statSync(path).isDirectory();
  } catch {
    // Reading it as a file reports the cause.
    return false;
  }
}

/** The YAML and JSON files at any depth, in order. Like kubectl and git, it follows no link to a folder. */
export async function filesUnder(folder: string, { gitignore = false } = {}): Promise<string[]> {
  const { globbySync } = await import('globby');
  const entries = globbySync('**/*.{yaml,yml,json}', {
    cwd: folder,
    gitignore,
    ignore: ['**/node_modules/**', '**/.*/**'],
    caseSensitiveMatch: false,
    expandDirectories: false,
    followSymbolicLinks: false,
    // `onlyFiles` would leave out links to files. Folders are marked instead, and dropped below.
    onlyFiles: false,
    markDirectories: true,
  });
  return entries
    .filter((entry) => !entry.endsWith('/'))
    .sort()
    .map((entry) => join(folder, entry));
}
