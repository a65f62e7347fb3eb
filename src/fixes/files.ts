// From the mendings of a file's objects to its new text, and to the disk.
import { accessSync, constants, readFileSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { structuredPatch, formatPatch, FILE_HEADERS_ONLY } from 'diff';
import { deepEqual } from 'fast-equals';
import writeFileAtomic from 'write-file-atomic';
import { parseDocuments, type Document } from '../documents/documents.js';
import { unwrapLists } from '../documents/objects.js';
import { spliced } from '../documents/splices.js';
import { decode } from '../documents/text.js';
import { formatPath } from '../kubernetes/objects/field-path.js';
import { InputError, messageOf } from '../util/errors.js';
import type { Mending } from './mend.js';

/** The file's text with the mendings made. Undefined if it would not read as the mended objects and nothing else. */
export function mendedText(file: string, text: string, mendings: Mending[]): string | undefined {
  const splices = mendings.flatMap(({ manifest: { source }, splices }) =>
    splices.map((each) => ({ ...each, start: each.start + source.offset, end: each.end + source.offset })),
  );
  const mended = spliced(text, splices);
  const placeOf = ({ source, root }: Document) => `${source.offset} ${formatPath(root)}`;
  const objectsOf = (each: string) => parseDocuments(file, each).documents.flatMap(unwrapLists);
  const meant = new Map(mendings.map(({ manifest, value }) => [placeOf(manifest), value]));
  const expected = objectsOf(text).map((object) => meant.get(placeOf(object)) ?? object.value);
  return deepEqual(
    expected,
    objectsOf(mended).map(({ value }) => value),
  )
    ? mended
    : undefined;
}

/** The text in the encoding of the bytes that it replaces, with their byte order mark. */
function encodedLike(bytes: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(bytes);
  if (!encoding) return Buffer.from(text);
  const encoded = Buffer.from(`\uFEFF${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? encoded.swap16() : encoded;
}

/** Replaces the text `before` in one step, keeping the file's mode, owner and links to it. */
export function rewrite(file: string, before: string, after: string): void {
  try {
    const bytes = readFileSync(file);
    // It was also reached, and mended, through a link.
    if (decode(bytes) === after) return;
    if (decode(bytes) !== before) throw new Error('it changed while kbguard ran');
    if (!encodedLike(bytes, before).equals(bytes))
      throw new Error('it has bytes that are not UTF-8, which would be lost');
    accessSync(file, constants.W_OK);
    writeFileAtomic.sync(file, encodedLike(bytes, after));
  } catch (error) {
    throw new InputError(`the file was not fixed: ${messageOf(error)}.`, file);
  }
}

/** A unified diff that `git apply` and `patch -p1` take. */
export function diffOf(file: string, before: string, after: string): string {
  return formatPatch(
    structuredPatch(`a/${file}`, `b/${file}`, before, after, undefined, undefined, { context: 3 }),
    FILE_HEADERS_ONLY,
  );
}
