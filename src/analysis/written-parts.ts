import type { ComponentSpec } from '../kubeblocks/api/cluster.js';
import { at, type FieldPath } from '../kubernetes/objects/field-path.js';
import type { Plan } from '../plan/plan.js';

export interface WrittenPart {
  component: string;
  kind: 'component' | 'shard template' | 'instance template';
  path: FieldPath;
  part: Pick<
    ComponentSpec,
    | 'name'
    | 'replicas'
    | 'labels'
    | 'env'
    | 'volumeClaimTemplates'
    | 'instances'
    | 'schedulingPolicy'
    | 'tolerations'
    | 'affinity'
  >;
}

/** Every component, shard template and instance template, as written and before any is merged with another. */
export function* writtenParts({ components }: Plan): Iterable<WrittenPart> {
  for (const { name: component, path, spec, sharding } of components) {
    const owners: WrittenPart[] = [{ component, kind: 'component', path, part: spec }];
    sharding?.spec.shardTemplates?.forEach((part, i) =>
      owners.push({ component, kind: 'shard template', path: at(sharding.path, 'shardTemplates', i), part }),
    );
    for (const owner of owners) {
      yield owner;
      for (const [i, part] of (owner.part.instances ?? []).entries()) {
        yield { component, kind: 'instance template', path: at(owner.path, 'instances', i), part };
      }
    }
  }
}
