import { loadConfig } from '../config/load.js';
import { InputError } from '../errors.js';
import { judgeManifests } from '../manifests/judge-manifests.js';
import { MANIFEST_FILE_BYTES } from '../manifests/limits.js';
import { readDocuments } from '../manifests/read.js';
import { STANDARD_INPUT } from '../manifests/text.js';
import type { CheckOptions } from './check.js';
import { finish, stateFor } from './judging.js';

const NOTHING_TO_CHECK = 'found no KubeBlocks Cluster or OpsRequest to check. If that is expected, pass --allow-empty.';

async function kbcliVersionOf({ kbcliVersion }: CheckOptions): Promise<string | undefined> {
  return kbcliVersion === 'auto' ? (await import('./kbcli.js')).installedKbcliVersion() : kbcliVersion;
}

export async function runCheck(paths: string[], options: CheckOptions): Promise<void> {
  if ([paths, options.state ?? [], [options.config]].filter((given) => given.includes(STANDARD_INPUT)).length > 1) {
    throw new InputError('standard input (-) can give only one of the manifests, the state and the configuration.');
  }
  const config = await loadConfig(options.config);
  const kbcliVersion = await kbcliVersionOf(options);
  const { state, contextNamespace } = await stateFor(options, config, { schemas: true });
  const input = await readDocuments(paths, MANIFEST_FILE_BYTES);

  const { namespace = contextNamespace, kubeblocksVersion } = options;
  const outcome = await judgeManifests(input.documents, state, config, { namespace, kbcliVersion, kubeblocksVersion });
  const errors = [...input.errors, ...outcome.errors];
  if (outcome.results.length + errors.length === 0 && !options.allowEmpty)
    errors.push(new InputError(NOTHING_TO_CHECK));
  await finish({ ...outcome, errors }, state, config, options);
}
