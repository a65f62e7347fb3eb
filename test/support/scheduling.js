// Builders for the tests of the scheduling policy.
import { cluster, component, HOSTNAME, node, platform, ZONE } from './objects.js';

export const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
export const INSTANCE = 'app.kubernetes.io/instance';
export const COMPONENT = 'apps.kubeblocks.io/component-name';

/** The platform with these nodes in place of its own, and any other objects. */
export const withNodes = (...objects) => [...platform().filter(({ kind }) => kind !== 'Node'), ...objects.flat()];

/** One node in each of these zones. */
export const inZones = (...zones) => zones.map((zone, i) => node(`node-${i}`, { labels: zone && { [ZONE]: zone } }));

export const tainted = (name, key, { value, effect = 'NoSchedule', ...fields } = {}) =>
  node(name, { taints: [{ key, value, effect }], ...fields });

export const own = (name) => ({ [INSTANCE]: 'db', ...(name !== undefined && { [COMPONENT]: name }) });

export const term = (topologyKey, matchLabels, fields) => ({ topologyKey, labelSelector: { matchLabels }, ...fields });
export const avoiding = (...terms) => ({ affinity: { podAntiAffinity: { [REQUIRED]: terms } } });
export const following = (...terms) => ({ affinity: { podAffinity: { [REQUIRED]: terms } } });
export const spreading = (topologyKey, fields, matchLabels = own('main')) => ({
  topologySpreadConstraints: [
    term(topologyKey, matchLabels, { maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...fields }),
  ],
});

export const sharded = (shards, fields) =>
  cluster({ shardings: [{ name: 'shard', shards, template: component({ name: 'shard', ...fields }) }] });

export const ofComponents = (...specs) => cluster({ componentSpecs: specs.map(component) });

export const pod = (name, nodeName, { labels, namespace = 'default', requests, ports, phase, ...spec } = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace, labels },
  spec: { nodeName, containers: [{ name: 'main', resources: { requests }, ports }], ...spec },
  status: { phase: phase ?? 'Running' },
});

/** The pods db-main-0, db-main-1 and so on, one on each of these nodes. */
export const ownPods = (nodeNames, fields) =>
  nodeNames.map((nodeName, i) => pod(`db-main-${i}`, nodeName, { labels: own('main'), ...fields }));

export const localVolume = (name, nodeName, { storage = '20Gi', phase = 'Available', ...spec } = {}) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolume',
  metadata: { name },
  spec: {
    storageClassName: 'standard',
    capacity: { storage },
    accessModes: ['ReadWriteOnce'],
    nodeAffinity: {
      required: { nodeSelectorTerms: [{ matchExpressions: [{ key: HOSTNAME, operator: 'In', values: [nodeName] }] }] },
    },
    ...spec,
  },
  status: { phase },
});

/** The claim of the pod db-main-<ordinal>, and the volume on a node that it is bound to. */
export const pinned = (ordinal, nodeName) => [
  localVolume(`volume-${ordinal}`, nodeName, { phase: 'Bound' }),
  {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: `data-db-main-${ordinal}`, namespace: 'default' },
    spec: { storageClassName: 'standard', volumeName: `volume-${ordinal}` },
    status: { phase: 'Bound' },
  },
];
