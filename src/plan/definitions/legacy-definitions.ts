// Up to 0.9 a component may be defined inside a ClusterDefinition, with its images in a ClusterVersion.
import type { Container } from '../../kubernetes/objects/pod-spec.js';
import type { Cluster, ComponentSpec } from '../../kubeblocks/api/cluster.js';
import type {
  ClusterDefinition,
  ClusterVersion,
  ComponentDefinition,
  LegacyComponent,
} from '../../kubeblocks/api/definitions.js';

function overlaid(containers: Container[] = [], overrides: Container[] = []): Container[] {
  const added = overrides.filter(({ name }) => !containers.some((each) => each.name === name));
  const merged = containers.map((container) => {
    const override = overrides.find(({ name }) => name === container.name);
    if (!override) return container;
    return {
      ...container,
      image: override.image || container.image,
      resources: override.resources?.limits || override.resources?.requests ? override.resources : container.resources,
      env: [...(container.env ?? []), ...(override.env ?? [])],
      volumeMounts: [...(container.volumeMounts ?? []), ...(override.volumeMounts ?? [])],
    };
  });
  return [...merged, ...added];
}

/** The entry in the shape of a ComponentDefinition, as the operator too converts it. */
export function asComponentDefinition(
  owner: ClusterDefinition,
  entry: LegacyComponent,
  version: ClusterVersion | undefined,
): ComponentDefinition {
  const overrides = version?.spec.componentVersions?.find(({ componentDefRef }) => componentDefRef === entry.name);
  return {
    metadata: { ...owner.metadata, name: entry.name },
    spec: {
      runtime: {
        ...entry.podSpec,
        containers: overlaid(entry.podSpec?.containers, overrides?.versionsContext.containers),
        initContainers: overlaid(entry.podSpec?.initContainers, overrides?.versionsContext.initContainers),
      },
      configs: [...(entry.configSpecs ?? []), ...(overrides?.configSpecs ?? [])],
      logConfigs: entry.logConfigs,
      scripts: entry.scriptSpecs,
      volumes: entry.volumeTypes?.map(({ name }) => ({ name })),
      services: entry.service?.ports ? [{ name: 'default', spec: entry.service }] : [],
    },
  };
}

export function usesShortcuts({ spec }: Cluster): boolean {
  const given = [spec.replicas, spec.resources, spec.storage, spec.tenancy, spec.availabilityPolicy, spec.network];
  return !spec.componentSpecs?.length && given.some((value) => value !== undefined);
}

/** The one component that the cluster-level `replicas`, `resources` and `storage` stand for. */
export function shortcutComponent({ spec }: Cluster, entry: LegacyComponent | undefined, name: string): ComponentSpec {
  const storage = spec.storage?.size;
  const volume = entry?.volumeTypes?.find(({ type }) => type === 'data')?.name ?? 'data';
  return {
    name: entry?.name ?? name,
    componentDefRef: entry?.name,
    replicas: spec.replicas ?? 0,
    resources: spec.resources && { limits: spec.resources },
    volumeClaimTemplates: storage
      ? [{ name: volume, spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } } }]
      : [],
  };
}
