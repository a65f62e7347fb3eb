import { resolve, sep } from 'node:path';
import type { Manifest } from '../documents/objects.js';
import { isRecord } from '../kubernetes/objects/shape.js';

const given = (field: unknown) => (typeof field === 'string' && field !== '' ? field : undefined);

export function identityOf({ value }: Pick<Manifest, 'value'>): { name?: string; namespace?: string } {
  const { name, namespace } = isRecord(value.metadata) ? value.metadata : {};
  return { name: given(name), namespace: given(namespace) };
}

/** `namespace/name` of a Cluster, or of the Cluster that an OpsRequest is for. */
export function clusterKeyOf({ value }: Pick<Manifest, 'value'>, fallback: string): string | undefined {
  const { name, namespace = fallback } = identityOf({ value });
  const spec = isRecord(value.spec) ? value.spec : {};
  const cluster = value.kind === 'Cluster' ? name : (given(spec.clusterName) ?? given(spec.clusterRef));
  return cluster && `${namespace}/${cluster}`;
}

const stepsOf = (file: string) => resolve(file).split(sep);

function sharedSteps(a: string[], b: string[]): number {
  const differs = a.findIndex((step, at) => step !== b[at]);
  return differs < 0 ? a.length : differs;
}

/** How many folders and names two paths share at their ends. */
export const sharedEnd = (a: string, b: string) => sharedSteps(stepsOf(a).reverse(), stepsOf(b).reverse());

/**
 * The manifests nearest to a file: in its folder or the closest above; then with the most words in common, as
 * `ops/prod/grow.yaml` has with `clusters/prod/db.yaml`; then the least deep. Within a file, the last one counts.
 */
export function nearestTo(file: string, manifests: Manifest[]): Manifest[] {
  const from = stepsOf(file);
  const wordsOf = (steps: string[]) => steps.flatMap((step) => step.split(/[-_.]/));
  const ranked = [...new Map(manifests.map((manifest) => [manifest.file, manifest])).values()].map((manifest) => {
    const to = stepsOf(manifest.file);
    const shared = sharedSteps(from, to);
    const words = new Set(wordsOf(from.slice(shared)).slice(0, -1));
    return {
      manifest,
      shared,
      alike: wordsOf(to.slice(shared)).filter((word) => words.has(word)).length,
      depth: to.length,
    };
  });
  type Ranked = (typeof ranked)[number];
  const order = (a: Ranked, b: Ranked) => b.shared - a.shared || b.alike - a.alike || a.depth - b.depth;
  const [best] = ranked.sort(order);
  return ranked.flatMap((each) => (best && order(each, best) === 0 ? each.manifest : []));
}
