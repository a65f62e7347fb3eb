import { likely } from '../../kubeblocks/releases/release.js';
import type { DroppedField } from '../../plan/operator/api-versions.js';
import type { Plan } from '../../plan/plan.js';
import { listed } from '../../util/phrases.js';
import { lineOf } from '../../util/version.js';

const SUCCESSORS: Record<string, string> = {
  clusterDefinitionRef: 'clusterDef',
  componentDefRef: 'componentDef',
  clusterVersionRef: 'serviceVersion',
  shardingSpecs: 'shardings',
  affinity: 'schedulingPolicy.affinity',
  tolerations: 'schedulingPolicy.tolerations',
  classDefRef: 'resources',
  monitor: 'disableExporter',
  userResourceRefs: 'volumes',
  clusterDef: 'clusterDefinitionRef',
  shardings: 'shardingSpecs',
};
/** Why the fields do not reach the operator, and what to write instead. */
export function describeDropped(
  { written, conversion, release }: Plan,
  dropped: DroppedField[],
): { loss: string; fix: string } {
  const fields = [...new Set(dropped.map(({ field }) => field))];
  const renames = fields.flatMap((field) => (SUCCESSORS[field] ? `${SUCCESSORS[field]} in place of ${field}` : []));
  const instead = renames.length > 0 ? `write ${listed(renames)}` : `remove ${listed(fields)}`;
  if (dropped.every(({ foreign }) => foreign)) {
    return {
      loss: `${written.apiVersion} has no ${listed(fields, 'or')}, which the API server refuses or drops`,
      fix: `${instead}.`,
    };
  }
  const stores = `KubeBlocks ${likely(release, 'storesV1') ? lineOf(release) : '1.0'} stores this v1alpha1 manifest as v1`;
  const how = { unknown: ', and unless conversion is on it drops', webhook: ', and its conversion drops' }[
    conversion as string
  ];
  return {
    loss: `${stores}${how ?? ' and, with conversion off, silently drops'} ${listed(fields)}`,
    fix: `use apiVersion apps.kubeblocks.io/v1 and ${instead}.`,
  };
}
