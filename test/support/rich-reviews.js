// Valid reviews that between them use most of the fields that rules read, and a state that makes the rules look.
import {
  apart,
  claim,
  cluster,
  component,
  componentDefinition,
  definition,
  HOSTNAME,
  nodes,
  opsRequest,
  platform,
  sized,
  V1ALPHA1,
  ZONE,
} from './objects.js';
import { reviewOf } from './webhook.js';

const tolerations = [{ key: 'dedicated', operator: 'Equal', value: 'db', effect: 'NoSchedule' }];
const labelSelector = { matchExpressions: [{ key: 'app.kubernetes.io/instance', operator: 'In', values: ['db'] }] };
const nodeSelectorTerms = [{ matchExpressions: [{ key: HOSTNAME, operator: 'NotIn', values: ['node-9'] }] }];
const schedulingPolicy = {
  tolerations,
  nodeSelector: { [ZONE]: 'a' },
  affinity: {
    ...apart().affinity,
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  },
  topologySpreadConstraints: [
    { topologyKey: HOSTNAME, maxSkew: 1, minDomains: 2, whenUnsatisfiable: 'DoNotSchedule', labelSelector },
  ],
};
const details = {
  replicas: 2,
  serviceVersion: '7.2.4',
  serviceAccountName: 'runner',
  tls: true,
  issuer: { name: 'KubeBlocks' },
  env: [{ name: 'MODE', value: 'fast' }],
  instances: [{ name: 'large', replicas: 1, resources: sized('4Gi'), volumeClaimTemplates: [claim('data', '40Gi')] }],
  offlineInstances: ['db-main-7'],
  serviceRefs: [{ name: 'store', namespace: 'default', clusterServiceSelector: { cluster: 'other' } }],
  volumeClaimTemplates: [claim('data', '20Gi', { storageClassName: 'standard' })],
};
const metadata = {
  labels: { 'helm.sh/chart': 'redis-cluster-1.0.2' },
  annotations: {
    'kbguard.io/kbcli-version': '1.0.2',
    'kbguard.io/skip': 'memory/floor',
    'kbguard.io/skip-reason': 'a trial',
  },
};
const services = [
  { name: 'outside', componentSelector: 'main', spec: { type: 'NodePort', ports: [{ port: 1, nodePort: 30001 }] } },
];

const current = (fields) =>
  cluster(
    {
      clusterDef: 'redis',
      topology: 'alone',
      services,
      componentSpecs: [component({ ...details, schedulingPolicy, ...fields })],
    },
    metadata,
  );
const sharded = cluster({
  schedulingPolicy: { tolerations },
  shardings: [
    { name: 'shard', shards: 3, template: component(), shardTemplates: [{ name: 'hot', shards: 1, replicas: 2 }] },
  ],
});
const legacy = cluster(
  {
    clusterDefinitionRef: 'redis',
    affinity: {
      podAntiAffinity: 'Required',
      topologyKeys: [HOSTNAME],
      nodeLabels: { [ZONE]: 'a' },
      tenancy: 'DedicatedNode',
    },
    tolerations,
    componentSpecs: [component({ ...details, componentDefRef: 'redis' })],
    shardingSpecs: [{ name: 'shard', shards: 2, template: component() }],
  },
  { apiVersion: V1ALPHA1, annotations: { 'kubeblocks.io/extra-env': '{"MODE":"fast"}' } },
);
const engines = cluster({
  componentSpecs: [
    component({
      name: 'kafka',
      componentDef: 'kafka-combine',
      env: [{ name: 'KB_KAFKA_BROKER_HEAP', value: '-Xmx1g' }],
    }),
    component({
      name: 'ob',
      componentDef: 'oceanbase',
      resources: sized('8Gi', '3'),
      env: [{ name: 'ZONE_COUNT', value: '1' }],
    }),
    component({ name: 'vectors', componentDef: 'weaviate', replicas: 2 }),
  ],
});

const main = { componentName: 'main' };
const changes = [
  {
    type: 'HorizontalScaling',
    horizontalScaling: [
      { ...main, scaleOut: { replicaChanges: 2, instances: [{ name: 'large', replicaChanges: 1 }] } },
    ],
  },
  {
    type: 'HorizontalScaling',
    horizontalScaling: [{ ...main, scaleIn: { replicaChanges: 1, onlineInstancesToOffline: ['db-main-0'] } }],
  },
  {
    type: 'VerticalScaling',
    verticalScaling: [{ ...main, ...sized('8Gi'), instances: [{ name: 'large', ...sized('9Gi') }] }],
  },
  {
    type: 'VolumeExpansion',
    volumeExpansion: [{ ...main, volumeClaimTemplates: [{ name: 'data', storage: '50Gi' }] }],
  },
  {
    type: 'Upgrade',
    upgrade: { components: [{ ...main, componentDefinitionName: 'redis-7', serviceVersion: '7.0.6' }] },
  },
];
const legacyChange = { type: 'HorizontalScaling', clusterRef: 'db', horizontalScaling: [{ ...main, replicas: 3 }] };

export const REVIEWS = [
  ...[current(), sharded, legacy, engines].map((object) => [object]),
  [current({ replicas: 3 }), current()],
  [current(), current({ stop: true })],
  [sharded, legacy],
  ...changes.map((spec) => [opsRequest(spec)]),
  [opsRequest(legacyChange, V1ALPHA1)],
].map(([object, old], i) => reviewOf(object, { old, uid: `review-${i}` }));

const inDefault = (kind, fields) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name: 'team', namespace: 'default' },
  ...fields,
});
const hard = { 'requests.memory': '100Gi', 'requests.storage': '1Ti', pods: '50', 'services.nodeports': '2' };
const topologies = [{ name: 'alone', default: true, components: [{ name: 'main', compDef: 'redis-7' }] }];

export const SURROUNDINGS = [
  ...platform(),
  ...nodes(3, { labels: { [ZONE]: 'a' } }),
  ...['kafka-combine-1.0.2', 'oceanbase-1.0.2', 'weaviate-1.0.2'].map((name) => componentDefinition(name)),
  definition('ClusterDefinition', 'redis', { topologies }),
  inDefault('ResourceQuota', { spec: { hard }, status: { hard, used: { pods: '1' } } }),
  inDefault('LimitRange', { spec: { limits: [{ type: 'Container', max: { memory: '32Gi' } }] } }),
  current(),
];
