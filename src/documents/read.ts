import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { InputError } from '../util/errors.js';
import { parseDocuments, type Document } from './documents.js';
import { readText, STANDARD_INPUT, unreadable } from './text.js';

export interface Input {
  documents: Document[];
  errors: InputError[];
}

const DATA_FILE = /\.(?:ya?ml|json)$/i;

/** kbcli prints notices above its manifest, on the same stream. Their lines stay, empty, to keep the numbering. */
function withoutNotices(text: string): string {
  return text.replace(/^(?:(?:Info|Warning): .*\n)+/i, (notices) => notices.replace(/.+/g, ''));
}

function* filesUnder(folder: string, errors: InputError[], visited = new Set<string>()): Generator<string> {
  try {
    // A link can lead back to a folder above.
    const real = realpathSync(folder);
    if (visited.has(real)) return;
    visited.add(real);
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink() ? isFolder(path) : entry.isDirectory()) yield* filesUnder(path, errors, visited);
      else if (DATA_FILE.test(entry.name)) yield path;
    }
  } catch (error) {
    errors.push(unreadable(folder, error));
  }
}

function isFolder(path: string): boolean {
  try {
    return path !== STANDARD_INPUT && statSync(path).isDirectory();
  } catch {
    // Reading it as a file reports the cause.
    return false;
  }
}

/** Reads files, folders and `-`, each file once. What cannot be read is returned, so that it hides nothing else. */
export async function readDocuments(paths: readonly string[], fileBytes: number): Promise<Input> {
  const input: Input = { documents: [], errors: [] };
  const seen = new Set<string>();
  for (const path of paths) {
    for (const file of isFolder(path) ? filesUnder(path, input.errors) : [path]) {
      if (seen.has(resolve(file))) continue;
      seen.add(resolve(file));
      try {
        const text = await readText(file, fileBytes);
        const { documents, errors } = parseDocuments(file, file === STANDARD_INPUT ? withoutNotices(text) : text);
        for (const document of documents) input.documents.push(document);
        for (const error of errors) input.errors.push(error);
      } catch (error) {
        input.errors.push(unreadable(file, error));
      }
    }
  }
  return input;
}
