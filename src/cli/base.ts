// `--base-ref` and `--base`: the earlier version of each Cluster, which makes its check an update.
import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { parseDocuments, type Document } from '../documents/documents.js';
import { textsAt } from '../documents/git.js';
import { isManifest, unwrapLists, type Manifest } from '../documents/objects.js';
import { placeholderIn } from '../documents/templates.js';
import { STANDARD_INPUT } from '../documents/text.js';
import { kindOf } from '../state/kinds.js';
import { InputError } from '../util/errors.js';
import { memo } from '../util/memo.js';
import { clusterKeyOf, sharedEnd } from './identity.js';
import type { ManifestOptions } from './manifest-options.js';
import { readManifests } from './read-manifests.js';

export interface Base {
  /** The ref or path, as it was given. */
  name: string;
  /** Pairs each Cluster with its earlier version, if it has one. */
  pair: (clusters: Manifest[], namespace: string) => Map<Manifest, Manifest>;
}

interface Earlier {
  manifest: Manifest;
  /** Where its file would be in the working tree. */
  file: string;
}

const clustersIn = (documents: Document[]) =>
  documents
    .flatMap(unwrapLists)
    .filter(isManifest)
    .filter(({ value }) => kindOf(value) === 'Cluster' && !placeholderIn(value));

/** `prod/db.yaml` and `staging/db.yaml` may hold one name. Each earlier Cluster goes to the one whose path is most alike. */
function paired(earlier: Earlier[], clusters: Manifest[], namespace: string): Map<Manifest, Manifest> {
  const byKey = new Map<string | undefined, Earlier[]>();
  for (const each of earlier) memo(byKey, clusterKeyOf(each.manifest, namespace), () => []).push(each);
  byKey.delete(undefined);
  const options = clusters.flatMap((cluster) =>
    (byKey.get(clusterKeyOf(cluster, namespace)) ?? []).map(({ manifest, file }) => {
      const real = cluster.file === STANDARD_INPUT ? cluster.file : realpathSync(cluster.file);
      return { cluster, manifest, likeness: sharedEnd(real, file) };
    }),
  );
  const pairs = new Map<Manifest, Manifest>();
  const taken = new Set<Manifest>();
  for (const { cluster, manifest } of options.sort((a, b) => b.likeness - a.likeness)) {
    if (pairs.has(cluster) || taken.has(manifest)) continue;
    pairs.set(cluster, manifest);
    taken.add(manifest);
  }
  return pairs;
}

function fromGit(ref: string, files: string[]): Earlier[] {
  if (files.includes(STANDARD_INPUT)) {
    throw new InputError(
      '--base-ref cannot find an earlier version of standard input. Render it to a file for --base.',
    );
  }
  return [...(files.length > 0 ? textsAt(ref, files) : [])].flatMap(([file, text]) =>
    clustersIn(parseDocuments(`${ref}:${relative('.', file)}`, text).documents).map((manifest) => ({ manifest, file })),
  );
}

async function fromPath(path: string, files: string[], exclude?: string[]): Promise<Earlier[]> {
  const { documents, errors } = await readManifests([path], exclude);
  // A broken file within the base only makes its Clusters new, and the change may be what mends it.
  const fault = errors.find(({ file }) => file === path);
  if (fault) throw fault;
  const checked = new Set(files.map((file) => resolve(file)));
  return clustersIn(documents).flatMap((manifest) => {
    const within = relative(path, manifest.file);
    // It is the earlier version of a file that is still there, and not being checked.
    const isAnothers = within !== '' && existsSync(within) && !checked.has(resolve(within));
    return isAnothers && !files.includes(STANDARD_INPUT) ? [] : { manifest, file: within || manifest.file };
  });
}

/** `files` are those being checked. */
export async function readBase(
  { baseRef, base, exclude }: ManifestOptions,
  files: string[],
): Promise<Base | undefined> {
  const name = baseRef ?? base;
  if (name === undefined) return undefined;
  const earlier = baseRef === undefined ? await fromPath(name, files, exclude) : fromGit(name, files);
  return { name, pair: (clusters, namespace) => paired(earlier, clusters, namespace) };
}
