import type { Config } from '../config/config.js';
import { judge } from '../judge/judge.js';
import { isJudged } from '../judge/judged-kinds.js';
import type { Review } from '../judge/verdict.js';
import { InputError, messageOf } from '../util/errors.js';
import { isRecord } from '../kubernetes/objects/shape.js';
import { resultOf, type RunResults, type Result } from '../reports/report.js';
import type { ClusterState } from '../state/cluster-state.js';
import { addCompanion } from '../state/files/companions.js';
import { kindOf } from '../state/kinds.js';
import type { Schema } from '../documents/crd-schema.js';
import type { Document } from '../documents/documents.js';
import { JUDGED_TYPES, nearMiss } from '../documents/near-miss.js';
import { isManifest, unwrapLists, type Manifest } from '../documents/objects.js';

export type Circumstances = Partial<Pick<Review, 'namespace' | 'kbcliVersion' | 'kubeblocksVersion'>>;

function identityOf({ value }: Manifest): { name?: string; namespace?: string } {
  const { name, namespace } = isRecord(value.metadata) ? value.metadata : {};
  const given = (field: unknown) => (typeof field === 'string' && field !== '' ? field : undefined);
  return { name: given(name), namespace: given(namespace) };
}

/** The namespaces of the objects that would be judged. */
export function namespacesOf(documents: Document[], fallback = 'default'): string[] {
  const manifests = documents.flatMap(unwrapLists).filter(isManifest);
  const judged = manifests.filter(({ value }) => isJudged(value));
  return [...new Set(judged.map((manifest) => identityOf(manifest).namespace ?? fallback))].sort();
}

function schemaFor({ value }: Manifest, state: ClusterState): Schema | undefined {
  const [group, version] = String(value.apiVersion).split('/');
  const crd = state.get('CustomResourceDefinition', `${String(value.kind).toLowerCase()}s.${group}`);
  return crd?.spec.versions?.find(({ name, served }) => name === version && served !== false)?.schema?.openAPIV3Schema;
}

/** The review that an API server would have prepared. */
async function reviewOf(manifest: Manifest, state: ClusterState, fallback: string): Promise<Review> {
  const { name, namespace = fallback } = identityOf(manifest);
  const oldObject = name && kindOf(manifest.value) === 'Cluster' ? state.get('Cluster', name, namespace) : undefined;
  const review = { object: manifest.value, oldObject, namespace };
  const schema = schemaFor(manifest, state);
  if (!schema) return review;
  const { applySchema } = await import('../documents/crd-schema.js');
  const { object, problems } = applySchema(schema, manifest.value);
  return { ...review, object, schemaProblems: problems };
}

/** Judges each Cluster and OpsRequest on its own, after adding to `state` the objects that arrive with them. */
export async function judgeManifests(
  documents: Document[],
  state: ClusterState,
  config: Config,
  { namespace: given, ...versions }: Circumstances,
): Promise<RunResults> {
  const namespace = given ?? 'default';
  const entries = documents.flatMap(unwrapLists);
  const judged: Manifest[] = [];
  const errors: InputError[] = [];
  for (const manifest of entries.filter(isManifest)) {
    addCompanion(state, manifest.value, namespace);
    if (isJudged(manifest.value)) {
      judged.push(manifest);
    } else {
      const miss = nearMiss(manifest, JUDGED_TYPES);
      if (miss) errors.push(miss);
    }
  }

  const passedOver = entries.length - judged.length - errors.length;

  const results: Result[] = [];
  for (const manifest of judged) {
    try {
      const review = await reviewOf(manifest, state, namespace);
      results.push(resultOf(judge({ ...versions, ...review }, state, config), manifest));
    } catch (error) {
      // A state with a broken CRD can cause this. It must not hide the other results.
      errors.push(
        new InputError(`this object could not be judged: ${messageOf(error)}`, manifest.file, manifest.lineOf()),
      );
    }
  }
  return {
    results,
    errors,
    passedOver,
    assumedNamespace: given ? 0 : judged.filter((manifest) => !identityOf(manifest).namespace).length,
  };
}
