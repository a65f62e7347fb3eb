// Seeded mistakes, each made to a sound database: as a new Cluster, as an edit, or by an OpsRequest.
import { edited } from '#src/documents/edits.js';
import { boundClaim, namespaced, RUNNING } from '../../support/databases.js';
import {
  apart,
  claim,
  clusterOf,
  componentDefinition,
  nodes,
  operator,
  opsRequest,
  sized,
  storageClass,
  ZONE,
} from '../../support/objects.js';
import { seeded, times } from '../../support/random.js';

/** Each definition with its version and its data claim. */
export const DEFINITIONS = {
  'redis-7-1.0.2': ['7.2.4', 'data'],
  'redis-8-1.0.2': ['8.0.3', 'data'],
  'postgresql-12-1.0.2': ['12.22.0', 'data'],
  'postgresql-14-1.0.2': ['14.8.0', 'data'],
  'mysql-8.0-1.0.2': ['8.0.33', 'data'],
  'etcd-3-1.0.2': ['3.6.1', 'data'],
  'elasticsearch-8-1.0.2': ['8.8.2', 'data'],
  'kafka-controller-1.0.2': ['3.3.2', 'metadata'],
  'minio-1.0.2': ['2025.10.15', 'data'],
};

const MAIN = ['spec', 'componentSpecs', 0];
const SIZE = ['volumeClaimTemplates', 0, 'spec', 'resources', 'requests', 'storage'];
const limitRange = (limit) => namespaced('LimitRange', 'bounds', { spec: { limits: [limit] } });
const quota = (hard) => namespaced('ResourceQuota', 'team', { spec: { hard }, status: { hard } });
const asking = (type, field, entry) => ({ type, [field]: [{ componentName: 'main', ...entry }] });

// A mistake has the `edits` to the component, the `request` that does the same if one can, and `objects` for the state.
const setting = (field, value) => ({ edits: [[[field], value]] });
const inClaim = (field, value) => ({ edits: [[['volumeClaimTemplates', 0, 'spec', field], value]] });

function scaling(to, { replicas }) {
  const change = { [to < replicas ? 'scaleIn' : 'scaleOut']: { replicaChanges: Math.abs(to - replicas) } };
  return { request: asking('HorizontalScaling', 'horizontalScaling', change), ...setting('replicas', to) };
}

const resizing = (resources) => ({
  request: asking('VerticalScaling', 'verticalScaling', resources),
  ...setting('resources', resources),
});

const expanding = (storage, { volumeClaimTemplates: [{ name }] }) => ({
  edits: [[SIZE, storage]],
  request: asking('VolumeExpansion', 'volumeExpansion', { volumeClaimTemplates: [{ name, storage }] }),
});

function upgrading(componentDef, serviceVersion) {
  const components = [{ componentName: 'main', componentDefinitionName: componentDef, serviceVersion }];
  return {
    edits: [
      [['componentDef'], componentDef],
      [['serviceVersion'], serviceVersion],
    ],
    request: { type: 'Upgrade', upgrade: { components } },
  };
}

const SMALL = ['512m', '2', '2048', '16Mi', '64Mi', '128Mi', '256Mi', '700Mi'];
const NAMES = Object.keys(DEFINITIONS);

const MISTAKES = [
  ({ between }, sound) => scaling(between(0, 8), sound),
  ({ between }, sound) => scaling(sound.replicas + between(1, 6), sound),
  ({ pick }) => resizing(sized(pick(SMALL))),
  ({ pick }) =>
    resizing({ requests: { memory: pick(['512m', '2', '16Mi']) }, limits: { memory: pick(['32Mi', '4Gi']) } }),
  ({ pick }) => resizing(sized(pick(['4Gi', '40Gi', '100Gi']), pick(['1', '12', '20']))),
  ({ pick }) => ({
    ...resizing(
      pick([
        sized('3Gi'),
        sized('12Gi'),
        { requests: { memory: '6Gi' } },
        { requests: { memory: '3Gi' }, limits: { memory: '12Gi' } },
      ]),
    ),
    objects: [
      limitRange({ type: 'Container', min: { memory: '4Gi' }, max: { memory: '8Gi' }, default: { memory: '4Gi' } }),
    ],
  }),
  ({ pick }, sound) => ({
    ...scaling(sound.replicas + 2, sound),
    objects: [quota({ [pick(['pods', 'requests.cpu'])]: String(sound.replicas + 1) })],
  }),
  (_, { replicas }) => ({ ...resizing(sized('8Gi')), objects: [quota({ 'requests.memory': `${replicas * 5}Gi` })] }),
  ({ pick }, sound) => expanding(pick(['20', '500m', '10Gi']), sound),
  (_, sound) => ({ ...expanding('40Gi', sound), objects: [storageClass('standard', { allowVolumeExpansion: false })] }),
  (_, sound) => ({
    ...expanding('80Gi', sound),
    objects: [limitRange({ type: 'PersistentVolumeClaim', max: { storage: '50Gi' } })],
  }),
  ({ pick }, sound) => ({
    ...expanding(pick(['1Gi', '100Ti']), sound),
    objects: [storageClass('standard', { provisioner: 'ebs.csi.aws.com', parameters: { type: pick(['gp3', 'io1']) } })],
  }),
  ({ pick }) => inClaim('storageClassName', pick(['Standard', 'standrad', 'fast'])),
  ({ pick }) => inClaim('accessModes', [pick(['ReadWriteMany', 'ReadOnlyMany'])]),
  () => inClaim('volumeMode', 'Block'),
  () => ({ edits: [[['volumeClaimTemplates', 0, 'name'], 'dat']] }),
  () => setting('name', 'other'),
  ({ pick }) => setting('schedulingPolicy', { nodeSelector: { [ZONE]: pick(['East', 'eest', 'west']) } }),
  ({ pick }) => setting('schedulingPolicy', apart(undefined, pick(['main', 'mian']), pick(['db', 'DB']))),
  ({ between }, { replicas }) => setting('instances', [{ name: 'big', replicas: replicas + between(1, 2) }]),
  () => setting('resources', { limits: { Memory: '4Gi', cpu: '1' } }),
  () => setting('labels', { 'app.kubernetes.io/instance': 'mine' }),
  () => setting('parallelPodManagementConcurrency', '2'),
  ({ pick }, { componentDef }) => upgrading(componentDef, DEFINITIONS[pick(NAMES)][0]),
  ({ pick }, { serviceVersion }) => upgrading(pick(NAMES), serviceVersion),
  (_, { componentDef, serviceVersion }) => upgrading(componentDef.split('-')[0], `${serviceVersion}9`),
  (_, { componentDef, serviceVersion }) => upgrading(`${componentDef}9`, serviceVersion),
  ({ pick }, { componentDef }) => {
    const sibling = pick(NAMES.filter((name) => name.split('-')[0] === componentDef.split('-')[0]));
    return upgrading(pick([componentDef, sibling]), DEFINITIONS[sibling][0]);
  },
];

function definitions(replicasLimit) {
  return Object.entries(DEFINITIONS).map(([name, [serviceVersion, volume]]) => {
    const containers = [{ name: 'engine', image: 'engine', volumeMounts: [{ name: volume, mountPath: '/data' }] }];
    return componentDefinition(name, { serviceVersion, replicasLimit, runtime: { containers } });
  });
}

/** An `object` to judge, the `objects` of the state, and the `stored` Cluster unless the object is a new one. */
export function scenario(seed) {
  const random = seeded(seed);
  const { pick, between, chance } = random;
  const componentDef = pick(NAMES);
  const [serviceVersion, volume] = DEFINITIONS[componentDef];
  const replicas = between(1, 4);
  const sound = {
    componentDef,
    serviceVersion,
    replicas,
    resources: sized('4Gi'),
    volumeClaimTemplates: [claim(volume)],
    ...(chance(0.5) && { schedulingPolicy: apart() }),
  };
  const { edits, request, objects = [] } = MISTAKES[seed % MISTAKES.length](random, sound);
  const way = pick(['create', 'edit', request ? 'request' : 'edit']);
  const stored = way === 'create' ? undefined : clusterOf(sound, RUNNING);
  const claims = stored ? times(replicas, (i) => boundClaim(i, { name: `${volume}-db-main-${i}` })) : [];
  const mistaken = edits.reduce(
    (each, [path, value]) => edited(each, { op: 'set', path: [...MAIN, ...path], value }),
    clusterOf(sound),
  );
  return {
    object: way === 'request' ? opsRequest(request) : mistaken,
    stored,
    objects: [
      ...nodes(between(replicas, 5), { labels: { [ZONE]: 'east' } }),
      storageClass(),
      ...operator(),
      ...definitions(pick([undefined, { minReplicas: 1, maxReplicas: between(replicas, 6) }])),
      ...claims,
      ...objects,
    ],
  };
}
