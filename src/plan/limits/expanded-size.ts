// How large a Cluster is once everything that is inherited has been copied to where it applies.
import type { Cluster, ComponentSpec } from '../../kubeblocks/api/cluster.js';
import { valuesIn } from '../../util/size.js';
import { LIMITS } from './limits.js';

type Part = Pick<ComponentSpec, 'instances' | 'schedulingPolicy' | 'affinity' | 'labels'>;

/** It stops counting soon after the limit, so that measuring is itself bounded. */
export function expandedSize({ metadata, spec }: Cluster): number {
  const { componentSpecs = [], shardings = [], shardingSpecs = [], services, ...inherited } = spec;
  const fromCluster = valuesIn(inherited) + valuesIn(metadata);
  let size = fromCluster + valuesIn(services);

  function add({ instances = [], ...own }: Part, shards = 1): void {
    if (size > LIMITS.expandedValues) return;
    size += (1 + instances.length) * (fromCluster + valuesIn(own)) + valuesIn(instances);
    if (shards <= 1) return;
    // Each further shard gets its own labels, and its own constraints on other pods.
    const constraints = ({ schedulingPolicy = spec.schedulingPolicy, affinity = spec.affinity, labels }: Part) =>
      valuesIn([schedulingPolicy?.affinity, schedulingPolicy?.topologySpreadConstraints, affinity, labels]);
    const ofBase = constraints(own);
    size +=
      (shards - 1) *
      instances.reduce((sum, each) => sum + ofBase + valuesIn([each.schedulingPolicy, each.labels]), ofBase);
  }

  for (const component of componentSpecs) add(component);
  for (const { template, shards, shardTemplates = [], offline } of [...shardings, ...shardingSpecs]) {
    size += valuesIn(offline);
    add(
      template,
      shardTemplates.reduce((rest, each) => rest - Math.max(0, each.shards), shards),
    );
    for (const each of shardTemplates) add({ ...template, ...each }, each.shards);
  }
  return size;
}
