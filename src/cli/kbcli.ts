import { execFile, type ExecFileException } from 'node:child_process';
import { InputError } from '../util/errors.js';
import { parseVersion } from '../util/version.js';

const PATIENCE_SECONDS = 60;

function causeOf(error: ExecFileException | null, stderr: string): string {
  if (!error) return '"kbcli version" printed no "kbcli:" line';
  if (error.code === 'ENOENT') return 'kbcli is not on PATH';
  if (error.killed) return `"kbcli version" did not end in ${PATIENCE_SECONDS} seconds`;
  return `"kbcli version" failed (${stderr.trim().split('\n').at(-1) || `status ${error.code}`})`;
}

function versionOf(program: string, output: string): string | undefined {
  return new RegExp(`^${program}:\\s*(\\S+)`, 'm').exec(output)?.[1];
}

/** Asks the kbcli on PATH. Its own version counts even if it then fails to reach a cluster. */
export function askKbcli(): Promise<{ kbcliVersion: string; kubeblocksVersion?: string }> {
  return new Promise((resolve, reject) => {
    execFile('kbcli', ['version'], { timeout: PATIENCE_SECONDS * 1000 }, (error, stdout, stderr) => {
      const version = versionOf('kbcli', stdout);
      const kubeblocksVersion = parseVersion(versionOf('KubeBlocks', stdout))?.text;
      if (version && parseVersion(version)) return resolve({ kbcliVersion: version, kubeblocksVersion });
      const cause = version ? `kbcli calls itself "${version}", which is no release` : causeOf(error, stderr);
      reject(new InputError(`--kbcli-version auto: ${cause}. Give the version instead, as in --kbcli-version 1.0.2`));
    }).stdin?.end();
  });
}
