import { loadConfig } from '../config/load.js';
import type { Document } from '../documents/documents.js';
import { STANDARD_INPUT } from '../documents/text.js';
import type { Report, Result } from '../reports/report.js';
import { RULE_IDS } from '../rules/index.js';
import { InputError } from '../util/errors.js';
import { counted, listed, quoted } from '../util/phrases.js';
import { Batch } from './batch.js';
import type { CheckOptions } from './check.js';
import { judgeManifests, namespacesOf, type Circumstances } from './judge-manifests.js';
import { publish, reportOf, stateFor } from './judging.js';
import { readManifests } from './read-manifests.js';

const NOTHING_TO_CHECK = 'found no KubeBlocks Cluster or OpsRequest to check. If that is expected, pass --allow-empty.';

async function versionsOf({ kbcliVersion, kubeblocksVersion, state, live }: CheckOptions): Promise<Circumstances> {
  if (kbcliVersion !== 'auto') return { kbcliVersion, kubeblocksVersion };
  const told = await (await import('./kbcli.js')).askKbcli();
  // The cluster that kbcli sees need not be the one that the state describes.
  const fallback = (state ?? live) ? undefined : told.kubeblocksVersion;
  return { kbcliVersion: told.kbcliVersion, kubeblocksVersion: kubeblocksVersion ?? fallback };
}

function refuseBadUsage(paths: string[], { state = [], config, base, fix, diff, output }: CheckOptions): void {
  if ([paths, state, [config], [base]].filter((given) => given.includes(STANDARD_INPUT)).length > 1) {
    throw new InputError(
      'standard input (-) can give only one of the manifests, the state, the base and the configuration.',
    );
  }
  if ((fix ?? diff) && paths.includes(STANDARD_INPUT)) {
    throw new InputError('--fix and --diff mend files, and standard input (-) is none.');
  }
  if (diff && output !== 'text' && output !== 'json') throw new InputError('--diff needs --output text or json.');
}

/** kubectl would refuse these, and Helm writes `default` into them unless it is given the namespace too. */
function overruled(results: Result[], given: string | undefined): string[] {
  const others = results.filter(({ namespace }) => given !== undefined && namespace !== given);
  if (others.length === 0) return [];
  const namespaces = listed([...new Set(others.map(({ namespace }) => quoted(namespace)))], 'and', 3);
  const objects = counted(others.length, 'object names its own namespace', 'objects name their own namespace');
  return [
    `${objects}, ${namespaces}, which overrules --namespace ${given}. If Helm wrote it, give Helm --namespace too.`,
  ];
}

export async function check(paths: string[], options: CheckOptions): Promise<Report> {
  refuseBadUsage(paths, options);
  const config = await loadConfig(options.config, RULE_IDS);
  const versions = await versionsOf(options);
  const input = await readManifests(paths, options.exclude);
  const hasBase = (options.baseRef ?? options.base) !== undefined;
  const base = hasBase ? await (await import('./base.js')).readBase(options, [...input.texts.keys()]) : undefined;
  const { state, contextNamespace } = await stateFor(options, config, {
    schemas: true,
    namespaces: (context) => namespacesOf(input.documents, options.namespace ?? context),
  });

  const circumstances = { namespace: options.namespace ?? contextNamespace, base, ...versions };
  const batchOf = (documents: Document[]) => Batch.of(documents, state, config, circumstances);
  const mends = options.fix ?? options.diff;
  const fixed = mends ? await (await import('./run-fix.js')).fixManifests(input, batchOf, !options.diff) : undefined;
  const run = await judgeManifests((fixed ?? input).documents, state, config, circumstances);

  const errors = [...input.errors, ...(fixed?.errors ?? []), ...run.errors];
  if (run.results.length + errors.length === 0 && !options.allowEmpty) errors.push(new InputError(NOTHING_TO_CHECK));
  const notes = [...(run.notes ?? []), ...overruled(run.results, options.namespace)];
  const passedOver = run.passedOver + input.unread;
  return reportOf({ ...run, errors, notes, passedOver, fixes: fixed?.fixes }, state, config, options);
}

export async function runCheck(paths: string[], options: CheckOptions): Promise<void> {
  await publish(await check(paths, options), options);
}
