import { loadConfig } from '../config/load.js';
import { judge } from '../engine/judge.js';
import { isJudged } from '../engine/judged-kinds.js';
import type { Review } from '../engine/verdict.js';
import { InputError } from '../errors.js';
import { isRecord } from '../kubernetes/shape.js';
import type { Schema } from '../manifests/crd-schema.js';
import { MANIFEST_FILE_BYTES } from '../manifests/limits.js';
import { JUDGED_TYPES, nearMiss } from '../manifests/near-miss.js';
import { isManifest, unwrapLists, type Manifest } from '../manifests/objects.js';
import { readDocuments } from '../manifests/read.js';
import { STANDARD_INPUT } from '../manifests/text.js';
import { resultOf, type Result } from '../reports/report.js';
import type { ClusterState } from '../state/cluster-state.js';
import { addCompanion } from '../state/companions.js';
import { kindOf } from '../state/kinds.js';
import type { CheckOptions } from './check.js';
import { finish, stateFor } from './judging.js';

const NOTHING_TO_CHECK = 'found no KubeBlocks Cluster or OpsRequest to check. If that is expected, pass --allow-empty.';

function identityOf({ value }: Manifest): { name?: string; namespace?: string } {
  const { name, namespace } = isRecord(value.metadata) ? value.metadata : {};
  const given = (field: unknown) => (typeof field === 'string' && field !== '' ? field : undefined);
  return { name: given(name), namespace: given(namespace) };
}

function schemaFor({ value }: Manifest, state: ClusterState): Schema | undefined {
  const [group, version] = String(value.apiVersion).split('/');
  const crd = state.get('CustomResourceDefinition', `${String(value.kind).toLowerCase()}s.${group}`);
  return crd?.spec.versions?.find(({ name, served }) => name === version && served !== false)?.schema?.openAPIV3Schema;
}

/** The part of a review that an API server would have prepared. */
async function admit(manifest: Manifest, state: ClusterState, fallback: string): Promise<Review> {
  const { name, namespace = fallback } = identityOf(manifest);
  const oldObject = name && kindOf(manifest.value) === 'Cluster' ? state.get('Cluster', name, namespace) : undefined;
  const review = { object: manifest.value, oldObject: oldObject && { kind: 'Cluster', ...oldObject }, namespace };
  const schema = schemaFor(manifest, state);
  if (!schema) return review;
  const { applySchema } = await import('../manifests/crd-schema.js');
  const { object, problems } = applySchema(schema, manifest.value);
  return { ...review, object, schemaProblems: problems };
}

async function kbcliVersionOf({ kbcliVersion }: CheckOptions): Promise<string | undefined> {
  return kbcliVersion === 'auto' ? (await import('./kbcli.js')).installedKbcliVersion() : kbcliVersion;
}

export async function runCheck(paths: string[], options: CheckOptions): Promise<void> {
  if ([paths, options.state ?? [], [options.config]].filter((given) => given.includes(STANDARD_INPUT)).length > 1) {
    throw new InputError('standard input (-) can give only one of the manifests, the state and the configuration.');
  }
  const config = await loadConfig(options.config);
  const versions = { kbcliVersion: await kbcliVersionOf(options), kubeblocksVersion: options.kubeblocksVersion };
  const { state } = await stateFor(options, config, true);
  const { documents, errors } = await readDocuments(paths, MANIFEST_FILE_BYTES);
  const namespace = options.namespace ?? 'default';

  const judged: Manifest[] = [];
  let passedOver = 0;
  for (const document of documents.flatMap(unwrapLists)) {
    if (!isManifest(document)) {
      passedOver++;
      continue;
    }
    addCompanion(state, document.value, namespace);
    if (isJudged(document.value)) {
      judged.push(document);
      continue;
    }
    const miss = nearMiss(document, JUDGED_TYPES);
    if (miss) errors.push(miss);
    else passedOver++;
  }
  if (judged.length === 0 && errors.length === 0 && !options.allowEmpty) errors.push(new InputError(NOTHING_TO_CHECK));

  const results: Result[] = [];
  for (const manifest of judged) {
    const review = await admit(manifest, state, namespace);
    results.push(resultOf(judge({ ...review, ...versions }, state, config), manifest));
  }
  const assumedNamespace = options.namespace ? 0 : judged.filter((manifest) => !identityOf(manifest).namespace).length;
  await finish({ results, errors, passedOver, assumedNamespace }, state, config, options);
}
