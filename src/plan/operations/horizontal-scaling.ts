import type { HorizontalScaling } from '../../kubeblocks/api/ops-request.js';
import { at, type FieldPath } from '../../kubernetes/objects/field-path.js';
import type { ResolvedComponent } from '../planning.js';
import type { ClusterDraft } from './cluster-draft.js';

type Change = NonNullable<HorizontalScaling['scaleOut']>;

/** Applies one direction to the instance templates, and gives the number of replicas that it amounts to. */
function shift(
  draft: ClusterDraft,
  { spec }: ResolvedComponent,
  change: Change,
  pods: string[],
  sign: 1 | -1,
  path: FieldPath,
): number {
  const { instances = [], newInstances = [] } = change;
  let total = 0;
  instances.forEach(({ name, replicaChanges }, i) => {
    const [template] = draft.find('instance template', spec.instances, name, at(path, 'instances', i, 'name'));
    if (template) template.replicas += sign * replicaChanges;
    total += replicaChanges;
  });
  for (const pod of pods) {
    const template = spec.instances?.find(({ name }) => pod.replace(/-\d+$/, '').endsWith(`-${name}`));
    if (instances.some(({ name }) => name === template?.name)) continue;
    if (template) template.replicas += sign;
    total++;
  }
  if (newInstances.length > 0) spec.instances = [...(spec.instances ?? []), ...newInstances];
  return change.replicaChanges ?? newInstances.reduce((sum, { replicas }) => sum + replicas, total);
}

export function scaleHorizontally(
  entry: HorizontalScaling,
  comp: ResolvedComponent,
  path: FieldPath,
  draft: ClusterDraft,
): void {
  const { spec, sharding, name: component } = comp;
  const { scaleOut, scaleIn } = entry;
  if (entry.shards !== undefined && sharding) {
    sharding.spec.shards = entry.shards;
    draft.mappings.push({ component, clusterPath: at(sharding.path, 'shards'), requestPath: at(path, 'shards') });
    return;
  }
  if (entry.replicas !== undefined) {
    spec.replicas = entry.replicas;
    draft.note(comp, ['replicas'], at(path, 'replicas'));
    return;
  }
  const [online = [], offline = []] = [scaleOut?.offlineInstancesToOnline, scaleIn?.onlineInstancesToOffline];
  const templatesBefore = spec.instances?.length ?? 0;
  const removed = scaleIn ? shift(draft, comp, scaleIn, offline, -1, at(path, 'scaleIn')) : 0;
  const added = scaleOut ? shift(draft, comp, scaleOut, online, 1, at(path, 'scaleOut')) : 0;
  const direction = at(path, scaleOut ? 'scaleOut' : 'scaleIn');
  const isCounted = (scaleOut ?? scaleIn)?.replicaChanges !== undefined;
  draft.note(
    comp,
    ['replicas'],
    isCounted ? at(direction, 'replicaChanges') : direction,
    scaleOut ? { base: spec.replicas - removed, sign: 1, isCounted } : { base: spec.replicas, sign: -1, isCounted },
  );
  scaleOut?.newInstances?.forEach((_, i) =>
    draft.note(comp, ['instances', templatesBefore + i], at(path, 'scaleOut', 'newInstances', i)),
  );
  spec.replicas += added - removed;
  spec.offlineInstances = [...(spec.offlineInstances ?? []), ...offline].filter((pod) => !online.includes(pod));
}
