import type { ClusterDraft } from './cluster-draft.js';
import type { HorizontalScaling } from './ops-request.js';
import type { Member } from './planning.js';

type Change = NonNullable<HorizontalScaling['scaleOut']>;

/** Applies one direction to the instance templates, and gives the number of replicas that it amounts to. */
function shift(
  draft: ClusterDraft,
  { spec }: Member,
  change: Change,
  pods: string[],
  sign: 1 | -1,
  path: string,
): number {
  const { instances = [], newInstances = [] } = change;
  let total = 0;
  instances.forEach(({ name, replicaChanges }, i) => {
    const [template] = draft.find('instance template', spec.instances, name, `${path}.instances[${i}].name`);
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

export function scaleHorizontally(entry: HorizontalScaling, member: Member, path: string, draft: ClusterDraft): void {
  const { spec, sharding, name: component } = member;
  const { scaleOut, scaleIn } = entry;
  if (entry.shards !== undefined && sharding) {
    sharding.spec.shards = entry.shards;
    draft.edits.push({ component, clusterPath: `${sharding.path}.shards`, requestPath: `${path}.shards` });
    return;
  }
  if (entry.replicas !== undefined) {
    spec.replicas = entry.replicas;
    draft.note(member, 'replicas', `${path}.replicas`);
    return;
  }
  const [online = [], offline = []] = [scaleOut?.offlineInstancesToOnline, scaleIn?.onlineInstancesToOffline];
  const templatesBefore = spec.instances?.length ?? 0;
  const removed = scaleIn ? shift(draft, member, scaleIn, offline, -1, `${path}.scaleIn`) : 0;
  const added = scaleOut ? shift(draft, member, scaleOut, online, 1, `${path}.scaleOut`) : 0;
  const direction = `${path}.${scaleOut ? 'scaleOut' : 'scaleIn'}`;
  const isCounted = (scaleOut ?? scaleIn)?.replicaChanges !== undefined;
  draft.note(
    member,
    'replicas',
    isCounted ? `${direction}.replicaChanges` : direction,
    scaleOut ? spec.replicas - removed : spec.replicas,
  );
  scaleOut?.newInstances?.forEach((_, i) =>
    draft.note(member, `instances[${templatesBefore + i}]`, `${path}.scaleOut.newInstances[${i}]`),
  );
  spec.replicas += added - removed;
  spec.offlineInstances = [...(spec.offlineInstances ?? []), ...offline].filter((pod) => !online.includes(pod));
}
