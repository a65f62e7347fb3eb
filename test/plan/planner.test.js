import t from 'tap';
import { formatPath } from '#src/kubernetes/objects/field-path.js';
import { claimNameOf } from '#src/plan/pods/claims.js';
import { resourcePath } from '#src/plan/pods/workloads.js';
import { lineOf } from '#src/util/version.js';
import { overDefaults } from '#src/config/defaults.js';
import { planCluster } from '#src/plan/planner.js';
import { inWorkload } from '#src/plan/pods/workloads.js';
import { readObject } from '#src/state/read-object.js';
import { stateOf } from '../support/judging.js';
import {
  apart,
  claim,
  cluster,
  clusterOf,
  component,
  componentDefinition,
  HOSTNAME,
  operator,
  platform,
  storageClass,
  V1,
  V1ALPHA1,
  ZONE,
} from '../support/objects.js';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const old = { apiVersion: V1ALPHA1 };
const plan = (manifest, objects = platform(), exists = false) =>
  planCluster(readObject('Cluster', manifest).value, stateOf(objects), overDefaults(), { exists });
const groups = (...args) => plan(...args).components[0].groups;
const tolerated = (...args) =>
  groups(...args)
    .at(-1)
    .pod.tolerations?.map(({ key }) => key) ?? [];
const sharded = (fields, more, metadata) =>
  cluster({ shardings: [{ name: 'shard', shards: 2, template: component(fields), ...more }] }, metadata);

t.test('the highest version wins, then the last name; an exact name hides the rest', async (t) => {
  const definitions = [
    ['redis-8-a', '8.10.0'],
    ['redis-8-b', '8.10.0'],
    ['redis-9', '8.9.0'],
    ['redis-8', '8.0.0'],
  ];
  const objects = [
    ...platform(),
    ...definitions.map(([name, serviceVersion]) => componentDefinition(name, { serviceVersion })),
  ];
  const picked = (fields) => plan(clusterOf(fields), objects).components[0].definition.metadata.name;
  t.equal(picked({}), 'redis-8-b');
  t.equal(picked({ serviceVersion: '7.2.4' }), 'redis-7-1.0.2');
  t.equal(picked({ componentDef: 'redis-8' }), 'redis-8');
});

t.test("the operator's tolerations, by release", async (t) => {
  const settings = { DATA_PLANE_TOLERATIONS: '[{"key":"kb-data","operator":"Exists"}]' };
  const on = (version) => platform(version, { settings });
  t.same(tolerated(clusterOf({}, old), on('0.9.5')), ['kb-data']);
  t.same(tolerated(clusterOf(), on('1.0.1')), []);
  t.same(tolerated(clusterOf({ schedulingPolicy: {} }), on('1.0.1')), ['kb-data']);
  t.same(tolerated(clusterOf({ schedulingPolicy: {} }), on('1.0.2')), []);
  t.same(tolerated(clusterOf(), []), ['kb-data'], 'unknown settings are the most lenient ones');
});

t.test('policies replace; only 0.9 merges an instance template', async (t) => {
  const policy = (key) => ({ schedulingPolicy: { tolerations: [{ key }] } });
  t.same(tolerated(cluster({ ...policy('a'), componentSpecs: [component()] })), ['a']);
  t.same(tolerated(cluster({ ...policy('a'), componentSpecs: [component({ schedulingPolicy: {} })] })), []);
  t.same(
    tolerated(
      cluster({ ...policy('a'), componentSpecs: [component({ tolerations: [{ key: 'b' }] })] }, old),
      platform('0.9.5'),
    ),
    ['a'],
  );
  const templated = { ...policy('a'), instances: [{ name: 'x', ...policy('b') }] };
  t.same(tolerated(clusterOf(templated)), ['b']);
  t.same(tolerated(clusterOf(templated, old), platform('0.9.5')), ['a', 'b']);
});

t.test('legacy affinity', async (t) => {
  const pod = (affinity) => groups(clusterOf({ affinity }, old), platform('0.9.5'))[0].pod;
  const required = pod({ podAntiAffinity: 'Required', topologyKeys: [ZONE], nodeLabels: { disk: 'ssd,nvme' } });
  t.same(required.affinity.podAntiAffinity, apart(ZONE).affinity.podAntiAffinity);
  t.match(required.topologySpreadConstraints, [{ topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }]);
  t.same(required.affinity.nodeAffinity[REQUIRED].nodeSelectorTerms[0].matchExpressions[0].values, ['ssd', 'nvme']);
  t.notOk(pod({ podAntiAffinity: 'Required' }).affinity.podAntiAffinity, 'there is no default key');
  t.notOk(pod({ topologyKeys: [ZONE] }).affinity.podAntiAffinity, 'Preferred is the default');
});

t.test('shards', async (t) => {
  const selected = (...args) => {
    const [group] = groups(...args);
    const { pod, labels } = inWorkload(group, group.workloads[1]);
    const name =
      pod.affinity.podAntiAffinity[REQUIRED][0].labelSelector.matchLabels['apps.kubeblocks.io/component-name'];
    return name === labels['apps.kubeblocks.io/component-name'] && /^shard-\w{3}$/.test(name);
  };
  t.ok(selected(sharded({ schedulingPolicy: apart(HOSTNAME, '') })));
  t.notOk(selected(sharded({ schedulingPolicy: apart(HOSTNAME, '') }), platform('1.0.1')));
  t.ok(selected(sharded({}, {}, { annotations: { 'apps.kubeblocks.io/shard-pod-anti-affinity': 'other, shard' } })));
  const templated = groups(
    sharded({ replicas: 3 }, { shards: 3, shardTemplates: [{ name: 'hot', shards: 1 }] }),
    platform('1.1.0'),
  );
  t.same(
    templated.map(({ workloads, replicas }) => [workloads.length, replicas]),
    [
      [2, 3],
      [1, 1],
    ],
    "a template's replicas default to 1",
  );
  const labels = { 'app.kubernetes.io/instance': 'db', 'apps.kubeblocks.io/component-name': 'shard-x7k' };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'db-shard-x7k-0', namespace: 'default', labels } };
  t.equal(
    groups(sharded(), [...platform(), pod], true)[0].workloads[0],
    'shard-x7k',
    'running shards keep their names',
  );
});

t.test('instance templates', async (t) => {
  const instances = [
    {
      name: 'big',
      resources: { limits: { memory: '8Gi' } },
      volumeClaimTemplates: [claim('data', '50Gi'), claim('log')],
    },
  ];
  const [base, big] = groups(clusterOf({ replicas: 3, instances, offlineInstances: ['db-main-0'] }));
  t.same(
    [base.pods.map(({ name }) => name), big.pods.map(({ name }) => name)],
    [['db-main-1', 'db-main-2'], ['db-main-big-0']],
  );
  t.same(big.resources, { requests: { cpu: '1', memory: '2Gi' }, limits: { cpu: '1', memory: '8Gi' } });
  t.equal(
    formatPath(resourcePath(big, 'limits', 'memory')),
    'spec.componentSpecs[0].instances[0].resources.limits.memory',
  );
  t.equal(formatPath(resourcePath(big, 'limits', 'cpu')), 'spec.componentSpecs[0].resources.limits.cpu');
  t.same(
    big.claims.map((each) => [claimNameOf(each, big.pods[0]), each.bytes / 2 ** 30]),
    [
      ['data-db-main-big-0', 50],
      ['log-db-main-big-0', 20],
    ],
  );
  const flat = groups(clusterOf({ replicas: 2, instances, flatInstanceOrdinal: true }), platform('1.1.0'));
  t.same(
    flat.flatMap((group) => group.pods.map(({ name }) => name)),
    ['db-main-0', 'db-main-1'],
  );
});

t.test('containers', async (t) => {
  const containers = [
    { name: 'engine', resources: { limits: { cpu: '9' } } },
    { name: 'metrics' },
    { name: 'agent', resources: { requests: { cpu: '1' } } },
  ];
  const objects = [
    ...platform(),
    componentDefinition('redis-7-1.0.2', { runtime: { containers }, exporter: { containerName: 'metrics' } }),
  ];
  const limits = (fields) =>
    groups(clusterOf(fields), objects)[0].pod.containers.map(({ resources }) => resources.limits);
  t.same(limits({}), [{ cpu: '1', memory: '2Gi' }, { cpu: '0', memory: '0' }, { memory: '0' }]);
  t.same(limits({ resources: {}, disableExporter: true }), [{ cpu: '9', memory: '0' }, { memory: '0' }]);
});

t.test("the class is the named one, else the operator's, else the newest default", async (t) => {
  const classOf = (name, objects) =>
    groups(clusterOf({ volumeClaimTemplates: [claim('data', '1Gi', { storageClassName: name })] }), objects)[0]
      .claims[0].className;
  const withDefault = platform('1.0.2', { settings: { DEFAULT_STORAGE_CLASS: 'kb' } });
  const newer = storageClass('zonal', { isDefault: true });
  newer.metadata.creationTimestamp = '2026-01-01T00:00:00Z';
  t.same(
    [classOf('fast', withDefault), classOf('', withDefault), classOf(''), classOf('', [...platform(), newer])],
    ['fast', 'kb', 'standard', 'zonal'],
  );
});

t.test('a Cluster created stopped gets its pods from 1.0', async (t) => {
  const stopped = (...args) => plan(...args).components[0].stopped;
  t.same(
    [
      stopped(clusterOf({ stop: true }, old), platform('0.9.5')),
      stopped(clusterOf({ stop: true })),
      stopped(clusterOf({ stop: true }), platform(), true),
    ],
    [true, false, true],
  );
});

t.test('two operators', async (t) => {
  const objects = [...platform('0.9.5'), ...operator('1.0.2', { name: 'kubeblocks-v1' })];
  const owner = (manifest, among = objects) => {
    const { release } = plan(manifest, among);
    return [lineOf(release), release.standing === 'verified'];
  };
  const marked = (mark) => clusterOf({}, { annotations: { 'kubeblocks.io/crd-api-version': mark } });
  t.same(owner(marked(V1ALPHA1)), ['0.9', true]);
  t.same(owner(marked(V1)), ['1.0', true]);
  t.same(owner(clusterOf({}, old)), ['1.0', true], "its definition's mark decides");
  t.same(owner(cluster({ clusterDefinitionRef: 'redis' }, old)), ['0.9', true]);
  t.same(owner(clusterOf({ componentDef: 'other' }, old)), ['0.9', false]);
  const [foreign] = operator('0.7.0');
  foreign.metadata.namespace = 'shop';
  t.same(owner(clusterOf(), [...platform(), foreign]), ['1.0', true], 'a Deployment elsewhere is no operator');
});

t.test('the plan is plain data', async (t) => {
  const planned = plan(clusterOf({ replicas: 3, env: [{ name: 'A', value: 'b' }], instances: [{ name: 'big' }] }));
  const isPlain = (value) =>
    typeof value !== 'function' &&
    (typeof value !== 'object' || ([Object, Array].includes(value.constructor) && Object.values(value).every(isPlain)));
  t.ok(isPlain(planned));
});
