// Builders for the tests of the memory, engine, storage, quota and reference policies.
import { claim, cluster, clusterOf, component, componentDefinition, platform, sized, V1ALPHA1 } from './objects.js';

/** A table row's options for a state that holds no definitions. */
export const NO_DEFINITIONS = {
  ClusterDefinition: 'unknown',
  ClusterVersion: 'unknown',
  ComponentDefinition: 'unknown',
  ComponentVersion: 'unknown',
  ShardingDefinition: 'unknown',
};

export const withoutDefinitions = (version) => ({
  objects: platform(version).filter(({ kind }) => kind !== 'ComponentDefinition'),
  knowledge: NO_DEFINITIONS,
});

export const on = (...objects) => [...platform(), ...objects];

export const envOf = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));

/** A definition's `runtime` whose engine mounts these volumes. */
export const mounting = (volumes, engine = {}, pod = {}) => ({
  runtime: {
    containers: [
      {
        name: 'engine',
        image: 'engine',
        volumeMounts: volumes.map((name) => ({ name, mountPath: `/${name}` })),
        ...engine,
      },
    ],
    ...pod,
  },
});

/** A row's manifest and state for one component of an installed definition. */
export const running = (name, memory, fields = {}, spec = {}) => ({
  manifest: clusterOf({ componentDef: name, resources: sized(memory), ...fields }),
  objects: on(componentDefinition(name, spec)),
});

/** A v1alpha1 Cluster of one old-style component. */
export const legacyCluster = (pair, fields, metadata) => {
  const [clusterDefinitionRef, componentDefRef] = pair.split('/');
  return cluster(
    { clusterDefinitionRef, componentSpecs: [component({ componentDef: undefined, componentDefRef, ...fields })] },
    { apiVersion: V1ALPHA1, ...metadata },
  );
};

export const RUNNING = { status: { phase: 'Running' } };

export const withClaim = (size, spec, fields, metadata) =>
  clusterOf({ volumeClaimTemplates: [claim('data', size, spec)], ...fields }, metadata);

export const namespaced = (kind, name, fields = {}, { apiVersion = 'v1', ...metadata } = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'default', ...metadata },
  ...fields,
});

/** The bound claim of the pod db-main-<ordinal>. */
export const boundClaim = (
  ordinal = 0,
  { request = '20Gi', capacity = request, className = 'standard', ...metadata } = {},
) =>
  namespaced(
    'PersistentVolumeClaim',
    `data-db-main-${ordinal}`,
    {
      spec: { storageClassName: className, volumeName: `pv-${ordinal}`, resources: { requests: { storage: request } } },
      status: { phase: 'Bound', capacity: { storage: capacity } },
    },
    metadata,
  );

export const freeVolume = (name, spec = {}, phase = 'Available') => ({
  apiVersion: 'v1',
  kind: 'PersistentVolume',
  metadata: { name },
  spec: { capacity: { storage: '20Gi' }, accessModes: ['ReadWriteOnce'], ...spec },
  status: { phase },
});
