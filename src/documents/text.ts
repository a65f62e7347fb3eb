import { createReadStream, readFileSync, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { InputError, messageOf } from '../util/errors.js';
import { MIB } from './limits.js';

export const STANDARD_INPUT = '-';

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder.',
  ENOTDIR: 'no such file or folder.',
  EACCES: 'permission to read it is denied.',
  EISDIR: 'this is a folder, but a file is needed.',
};

export function unreadable(file: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''];
  return new InputError(cause ?? `cannot be read: ${messageOf(error)}`, file);
}

async function readBytes(file: string, limit: number): Promise<Buffer> {
  const tooLarge = () =>
    new InputError(`larger than the limit of ${limit / MIB} MiB. Split it into smaller files.`, file);
  const stats = file === STANDARD_INPUT ? undefined : statSync(file);
  if (stats?.isFile()) {
    if (stats.size > limit) throw tooLarge();
    return readFileSync(file);
  }
  // A pipe has no size to ask for.
  const stream: Readable = stats ? createReadStream(file) : process.stdin;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > limit) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** UTF-16 is what `>` writes in Windows PowerShell. Without a byte order mark, its zero bytes give it away. */
function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return bytes.toString('utf16le');
  const bigEndian = (first === 0xfe && second === 0xff) || (first === 0 && second);
  return bigEndian && bytes.length % 2 === 0 ? bytes.swap16().toString('utf16le') : bytes.toString();
}

/** A file's text with plain line ends. Files joined by `cat` can have a byte order mark at the start of any line. */
export async function readText(file: string, limit: number): Promise<string> {
  try {
    let text = decode(await readBytes(file, limit));
    if (text.includes('\r')) text = text.replace(/\r{1,2}\n|\r/g, '\n');
    if (text.includes('\0')) throw new InputError('this is not a text file in UTF-8 or UTF-16.', file);
    return text.includes('\uFEFF') ? text.replace(/^\uFEFF+/gm, '') : text;
  } catch (error) {
    throw unreadable(file, error);
  }
}
