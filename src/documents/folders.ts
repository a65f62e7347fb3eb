import { statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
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
export async function filesUnder(folder: string, { gitignore = false, deep = Infinity } = {}): Promise<string[]> {
  const { globbySync } = await import('globby');
  const entries = globbySync('**/*.{yaml,yml,json}', {
    cwd: folder,
    gitignore,
    deep,
    ignore: ['**/node_modules/**', '**/.*/**'],
    caseSensitiveMatch: false,
    expandDirectories: false,
    followSymbolicLinks: false,
    // `onlyFiles` would leave out links to files. Folders are marked instead, and dropped below.
    onlyFiles: false,
    markDirectories: true,
  });
  // A folder of rendered manifests is often ignored as a whole, and whoever names it means it.
  if (gitignore && entries.length === 0) return filesUnder(folder, { deep });
  return entries
    .filter((entry) => !entry.endsWith('/'))
    .sort()
    .map((entry) => join(folder, entry));
}

/** Patterns are written as in .gitignore, from the working folder or from the folder that is searched. */
export async function excluding(patterns: string[]): Promise<(file: string, folder?: string) => boolean> {
  const { default: ignore } = await import('ignore');
  const rules = ignore({ allowRelativePaths: true, ignorecase: false });
  rules.add(patterns.map((pattern) => pattern.replace(/^\.\//, '/')));
  return (file, folder = '.') => ['.', folder].some((from) => rules.ignores(relative(from, file).replaceAll(sep, '/')));
}
