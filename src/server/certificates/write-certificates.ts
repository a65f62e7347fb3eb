import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { InputError, messageOf } from '../../util/errors.js';
import { makeCertificates } from './make-certificates.js';

const FILES = [
  { name: 'ca.crt', part: 'ca', mode: 0o644 },
  { name: 'ca.key', part: 'caKey', mode: 0o600 },
  { name: 'tls.crt', part: 'cert', mode: 0o644 },
  { name: 'tls.key', part: 'key', mode: 0o600 },
] as const;

const DNS_NAME = /^(\*\.)?[a-z\d][a-z\d-]{0,62}(\.[a-z\d][a-z\d-]{0,62})*$/i;

/** Renames a new file into place, so that no reader sees half of it and an old file's wider mode is not kept. */
function replaceFile(path: string, content: string, mode: number): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode, flag: 'wx' });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Writes a new CA and serving certificate into a folder. */
export async function writeCertificates(folder: string, hosts: string[], { force = false } = {}): Promise<void> {
  const badHost = hosts.find((host) => !isIP(host) && !DNS_NAME.test(host));
  if (badHost !== undefined) {
    throw new InputError(`--host ${JSON.stringify(badHost)} is not one DNS name or IP address, without scheme or port`);
  }
  const made = await makeCertificates({ hosts });
  try {
    const taken = FILES.map(({ name }) => name).filter((name) =>
      lstatSync(join(folder, name), { throwIfNoEntry: false }),
    );
    if (taken.length > 0 && !force) {
      throw new InputError(`already holds ${taken.join(', ')}; choose another --dir, or pass --force`, folder);
    }
    mkdirSync(folder, { recursive: true });
    for (const { name, part, mode } of FILES) replaceFile(join(folder, name), made[part], mode);
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`cannot write there: ${messageOf(error)}`, folder);
  }
}
