// `check --fix` and `check --diff`.
import { relative, sep } from 'node:path';
import { parseDocuments, type Document } from '../documents/documents.js';
import { diffOf, mendedText, rewrite } from '../fixes/files.js';
import { mend, type Change, type Mending } from '../fixes/mend.js';
import type { Fixes } from '../reports/report.js';
import { InputError } from '../util/errors.js';
import { memo } from '../util/memo.js';
import type { Batch } from './batch.js';
import type { Manifests } from './read-manifests.js';

/** A mended Cluster can change what is found in a request for it. */
const MOST_ROUNDS = 4;

function mendingsByFile(batch: Batch): Map<string, Mending[]> {
  const byFile = new Map<string, Mending[]>();
  for (const manifest of batch.judged) {
    try {
      const mending = mend(manifest, (value) => batch.judge(manifest, value).verdict);
      if (mending.changes.length > 0) memo(byFile, manifest.file, () => []).push(mending);
    } catch {
      // The last judging reports an object that cannot be judged.
    }
  }
  return byFile;
}

/** The documents, with those of some files read again from new text. */
function withTexts(documents: Document[], texts: Map<string, string>): Document[] {
  return documents.flatMap((document, at) => {
    const { file } = document;
    const text = texts.get(file);
    if (text === undefined) return document;
    return documents[at - 1]?.file === file ? [] : parseDocuments(file, text).documents;
  });
}

/** Mends the files, on disk if `write` is set. It gives the documents as they then are, to be judged again. */
export async function fixManifests(
  { documents, texts }: Manifests,
  batchOf: (documents: Document[]) => Promise<Batch>,
  write: boolean,
): Promise<{ documents: Document[]; fixes: Fixes; errors: InputError[] }> {
  const mended = new Map<string, string>();
  const changes: Change[] = [];
  for (let round = 0, count = -1; round < MOST_ROUNDS && changes.length > count; round++) {
    count = changes.length;
    for (const [file, mendings] of mendingsByFile(await batchOf(withTexts(documents, mended)))) {
      const text = mendedText(file, mended.get(file) ?? texts.get(file) ?? '', mendings);
      if (text === undefined) continue;
      mended.set(file, text);
      for (const mending of mendings) changes.push(...mending.changes);
    }
  }

  const errors: InputError[] = [];
  const diffs: string[] = [];
  for (const [file, after] of mended) {
    const before = texts.get(file) ?? '';
    try {
      if (write) rewrite(file, before, after);
      else diffs.push(diffOf(relative('.', file).replaceAll(sep, '/'), before, after));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(error);
      mended.delete(file);
    }
  }
  const fixes = { changes: changes.filter(({ file }) => mended.has(file)), diff: write ? undefined : diffs.join('') };
  return { documents: withTexts(documents, mended), fixes, errors };
}
