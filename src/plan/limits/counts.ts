// The limits on what a Cluster asks the operator to make.
import type { Cluster, ComponentSpec } from '../../kubeblocks/api/cluster.js';
import { at, type FieldPath } from '../../kubernetes/objects/field-path.js';
import { LIMITS, type ExceededLimit } from './limits.js';

type Sized = Pick<ComponentSpec, 'replicas' | 'instances' | 'volumeClaimTemplates'>;

/** The first that a Cluster passes, if any. */
export function exceededCount({ spec }: Cluster): ExceededLimit | undefined {
  const sizes: ExceededLimit[] = [];
  const note = (what: string, path: FieldPath, count: number, limit: number) => {
    if (count > limit) sizes.push({ what, path, count, limit });
  };
  const total = { components: 0, pods: 0, volumes: 0, templates: 0 };
  const add = (part: Sized, path: FieldPath, shards: number) => {
    const templates = part.instances ?? [];
    const inTemplates = templates.reduce((sum, template) => sum + Math.max(0, template.replicas), 0);
    const claims = new Set(
      [part, ...templates].flatMap((each) => each.volumeClaimTemplates ?? []).map(({ name }) => name),
    );
    note('replicas', at(path, 'replicas'), part.replicas, LIMITS.replicas);
    note('replicas in instance templates', at(path, 'instances'), inTemplates, LIMITS.replicas);
    note(
      'claim templates',
      at(path, 'volumeClaimTemplates'),
      Math.max(claims.size, part.volumeClaimTemplates?.length ?? 0),
      LIMITS.claims,
    );
    total.components++;
    total.templates += templates.length;
    const pods = Math.max(0, shards) * Math.max(part.replicas, inTemplates);
    total.pods += pods;
    total.volumes += pods * claims.size;
  };

  note('replicas', ['spec', 'replicas'], spec.replicas ?? 0, LIMITS.replicas);
  spec.componentSpecs?.forEach((component, i) => add(component, ['spec', 'componentSpecs', i], 1));
  for (const field of ['shardings', 'shardingSpecs'] as const) {
    spec[field]?.forEach(({ shards, template, shardTemplates = [] }, i) => {
      const path = ['spec', field, i];
      const templated = shardTemplates.reduce((sum, each) => sum + Math.max(0, each.shards), 0);
      note('shards', at(path, 'shards'), Math.max(shards, templated), LIMITS.shards);
      add(template, at(path, 'template'), shards - templated);
      shardTemplates.forEach((each, j) => add({ ...template, ...each }, at(path, 'shardTemplates', j), each.shards));
    });
  }
  note('components', ['spec'], total.components, LIMITS.components);
  note('instance templates', ['spec'], total.templates, LIMITS.templates);
  note('pods', ['spec'], total.pods, LIMITS.pods);
  note('claims', ['spec'], total.volumes, LIMITS.volumes);
  return sizes[0];
}
