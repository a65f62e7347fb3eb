import { resolve } from 'node:path';
import { parseDocuments, type Input } from './documents.js';
import { filesUnder, isFolder } from './folders.js';
import { blanked } from './source.js';
import { readText, STANDARD_INPUT, unreadable } from './text.js';

/** kbcli prints notices, and from 1.0 the resource's name, above its manifest on the same stream. */
const KBCLI_PREAMBLE = /^(?:(?:(?:Info|Warning): .*|\S+, Resource=\w+|)\r?\n)+/i;

/** Reads files, folders and `-`, each file once. What cannot be read is returned, so that it hides nothing else. */
export async function readDocuments(paths: readonly string[], fileBytes: number): Promise<Input> {
  const inputs: Input[] = [];
  const seen = new Set<string>();
  const failed = (path: string) => (error: unknown) =>
    void inputs.push({ documents: [], errors: [unreadable(path, error)] });
  for (const path of paths) {
    for (const file of isFolder(path) ? ((await filesUnder(path).catch(failed(path))) ?? []) : [path]) {
      if (seen.has(resolve(file))) continue;
      seen.add(resolve(file));
      const text = await readText(file, fileBytes).catch(failed(file));
      if (text)
        inputs.push(parseDocuments(file, file === STANDARD_INPUT ? text.replace(KBCLI_PREAMBLE, blanked) : text));
    }
  }
  return { documents: inputs.flatMap(({ documents }) => documents), errors: inputs.flatMap(({ errors }) => errors) };
}
