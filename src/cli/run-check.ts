import { setFlagsFromString } from 'node:v8';
import { loadConfig } from '../config/load.js';
import { InputError } from '../errors.js';
import { judgeManifests, namespacesOf, type Circumstances } from '../manifests/judge-manifests.js';
import { MANIFEST_FILE_BYTES } from '../manifests/limits.js';
import { readDocuments } from '../manifests/read.js';
import { STANDARD_INPUT } from '../manifests/text.js';
import type { CheckOptions } from './check.js';
import { finish, stateFor } from './judging.js';

const NOTHING_TO_CHECK = 'found no KubeBlocks Cluster or OpsRequest to check. If that is expected, pass --allow-empty.';

async function versionsOf({ kbcliVersion, kubeblocksVersion, state, live }: CheckOptions): Promise<Circumstances> {
  if (kbcliVersion !== 'auto') return { kbcliVersion, kubeblocksVersion };
  const told = await (await import('./kbcli.js')).askKbcli();
  // The cluster that kbcli sees need not be the one that the state describes.
  const fallback = (state ?? live) ? undefined : told.kubeblocksVersion;
  return { kbcliVersion: told.kbcliVersion, kubeblocksVersion: kubeblocksVersion ?? fallback };
}

export async function runCheck(paths: string[], options: CheckOptions): Promise<void> {
  if ([paths, options.state ?? [], [options.config]].filter((given) => given.includes(STANDARD_INPUT)).length > 1) {
    throw new InputError('standard input (-) can give only one of the manifests, the state and the configuration.');
  }
  // A run is over before inlined code repays the time that it takes to compile.
  setFlagsFromString('--no-turbo-inlining');
  const config = await loadConfig(options.config);
  const versions = await versionsOf(options);
  const input = await readDocuments(paths, MANIFEST_FILE_BYTES);
  const { state, contextNamespace } = await stateFor(options, config, {
    schemas: true,
    namespaces: (context) => namespacesOf(input.documents, options.namespace ?? context),
  });

  const namespace = options.namespace ?? contextNamespace;
  const outcome = await judgeManifests(input.documents, state, config, { namespace, ...versions });
  const errors = [...input.errors, ...outcome.errors];
  if (outcome.results.length + errors.length === 0 && !options.allowEmpty)
    errors.push(new InputError(NOTHING_TO_CHECK));
  await finish({ ...outcome, errors }, state, config, options);
}
