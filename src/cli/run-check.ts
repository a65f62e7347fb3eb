import { loadConfig } from '../config/load.js';
import { MANIFEST_FILE_BYTES } from '../documents/limits.js';
import { readDocuments } from '../documents/read.js';
import { STANDARD_INPUT } from '../documents/text.js';
import { RULE_IDS } from '../rules/index.js';
import { InputError } from '../util/errors.js';
import type { CheckOptions } from './check.js';
import { judgeManifests, namespacesOf, type Circumstances } from './judge-manifests.js';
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

  const config = await loadConfig(options.config, RULE_IDS);
  const versions = await versionsOf(options);
  const input = await readDocuments(paths, MANIFEST_FILE_BYTES);
  const { state, contextNamespace } = await stateFor(options, config, {
    schemas: true,
    namespaces: (context) => namespacesOf(input.documents, options.namespace ?? context),
  });

  const namespace = options.namespace ?? contextNamespace;
  const run = await judgeManifests(input.documents, state, config, { namespace, ...versions });
  const errors = [...input.errors, ...run.errors];
  if (run.results.length + errors.length === 0 && !options.allowEmpty) errors.push(new InputError(NOTHING_TO_CHECK));
  await finish({ ...run, errors }, state, config, options);
}
