import type { DroppedField } from '../../kubeblocks/api-versions.js';
import type { Plan } from '../../kubeblocks/plan.js';
import { listed } from '../../text/phrases.js';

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
const DEFINITION_FIELDS = ['clusterDefinitionRef', 'componentDefRef', 'clusterDef'];
const SHARDING_FIELDS = ['shardingSpecs', 'shardings'];

/** The dropped fields without which some component cannot be made at all. */
export function lostReferences({ dropped, written, cluster, conversion }: Plan): DroppedField[] {
  if (dropped.length === 0) return [];
  const hasTopology = conversion !== 'unknown' && Boolean(cluster.spec.clusterDef || cluster.spec.clusterDefinitionRef);
  const components = written.spec.componentSpecs ?? [];
  const isAdrift =
    !hasTopology &&
    (Boolean(written.spec.topology) || components.length === 0 || components.some((each) => !each.componentDef));
  return dropped.filter(
    ({ field }) => SHARDING_FIELDS.includes(field) || (isAdrift && DEFINITION_FIELDS.includes(field)),
  );
}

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
  const stores = `KubeBlocks ${release.atLeast(1, 0) ? release.line : '1.0'} stores this v1alpha1 manifest as v1`;
  const how = { unknown: ', and unless conversion is on it drops', webhook: ', and its conversion drops' }[
    conversion as string
  ];
  return {
    loss: `${stores}${how ?? ' and, with conversion off, silently drops'} ${listed(fields)}`,
    fix: `use apiVersion apps.kubeblocks.io/v1 and ${instead}.`,
  };
}
