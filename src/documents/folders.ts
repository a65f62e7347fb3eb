import { readdirSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { InputError } from '../util/errors.js';
import { IGNORE_FILE, Ignored } from './gitignore.js';
import { STANDARD_INPUT, unreadable } from './text.js';

const DOCUMENT_FILE = /\.(?:ya?ml|json)$/i;

export function isFolder(path: string): boolean {
  try {
    return path !== STANDARD_INPUT && statSync(path).isDirectory();
  } catch {
    // Reading it as a file reports the cause.
    return false;
  }
}

/**
 * The YAML and JSON files at any depth, in order, and an error for each folder that cannot be listed. Like kubectl and
 * git, it follows no link to a folder.
 */
export function filesUnder(
  top: string,
  { gitignore = false, deep = Infinity } = {},
): { files: string[]; errors: InputError[] } {
  const files: string[] = [];
  const errors: InputError[] = [];
  const entriesOf = (folder: string) => {
    try {
      return readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      errors.push(unreadable(folder, error));
      return [];
    }
  };
  const search = (folder: string, depth: number, above?: Ignored) => {
    const entries = entriesOf(folder);
    const ignored = entries.some(({ name }) => name === IGNORE_FILE) ? above?.withFileIn(folder) : above;
    const prefix = folder === '.' ? '' : folder.endsWith(sep) ? folder : folder + sep;
    for (const entry of entries) {
      const { name } = entry;
      if (name.startsWith('.') || name === 'node_modules') continue;
      if (entry.isDirectory()) {
        if (depth < deep && !ignored?.has(`${name}/`)) search(prefix + name, depth + 1, ignored?.within(name));
      } else if (DOCUMENT_FILE.test(name) && (entry.isFile() || entry.isSymbolicLink()) && !ignored?.has(name)) {
        files.push(prefix + name);
      }
    }
  };
  search(join(top, '.'), 1, gitignore ? Ignored.above(top) : undefined);
  // A folder of rendered manifests is often ignored as a whole, and whoever names it means it.
  if (gitignore && files.length === 0) return filesUnder(top, { deep });
  return { files: files.sort(), errors };
}
