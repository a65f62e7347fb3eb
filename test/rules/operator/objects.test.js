// Whether the API server would take the objects that the operator makes. test/differential/api-server asks the real one.
import t from 'tap';
import { table } from '../../support/judging.js';
import { claim, cluster, clusterOf, component, componentDefinition, V1ALPHA1 } from '../../support/objects.js';
import { clusterWith, old, on, sharded, sharding } from './support.js';

const [v09, v11] = [on('0.9.5'), on('1.1.0')];
const ports = [{ name: 'db', port: 6379 }];
const exposing = (...services) => cluster({ componentSpecs: [component()], services });
const out = (spec, fields) => ({ name: 'out', serviceName: 'out', spec: { ports, ...spec }, ...fields });
const service = (name, instance, spec = {}) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name, namespace: 'default', labels: instance && { 'app.kubernetes.io/instance': instance } },
  spec: { type: 'ClusterIP', ports, ...spec },
});

const acting = (lifecycleActions) => on('0.9.5', componentDefinition(undefined, { lifecycleActions }, V1ALPHA1));
const settingUp = (preCondition) => acting({ postProvision: { customHandler: { preCondition } } });
const ofLength = (length) => ({ ...old, name: 'x'.repeat(length) });
const named = (length) => clusterOf({}, ofLength(length));
const shardsNamed = (length) => cluster({ shardingSpecs: [sharding(3)] }, ofLength(length));

table(t, 'manifest/job-names', [
  { title: 'a name that just fits', manifest: named(36), ...settingUp('RuntimeReady') },
  {
    title: 'one more',
    manifest: named(37),
    ...settingUp('RuntimeReady'),
    deny: /64 characters.*never finishes.*by 1 character in all/,
  },
  { title: 'a Job that comes after Running', manifest: named(37), ...settingUp(), warn: /never set up/ },
  { title: 'a sharding that just fits', manifest: shardsNamed(31), ...settingUp('Immediately') },
  {
    title: "a shard's suffix counts",
    manifest: shardsNamed(32),
    ...settingUp('Immediately'),
    deny: /shardingSpecs\[0\]\.name/,
  },
  {
    title: 'only deletion needs a Job',
    manifest: named(38),
    ...acting({ preTerminate: { customHandler: {} } }),
    warn: /being deleted/,
  },
  {
    title: 'a built-in action is no Job',
    manifest: named(45),
    ...acting({ postProvision: { builtinHandler: 'redis' } }),
  },
  { title: 'too long even for a Service', manifest: named(55), ...settingUp('RuntimeReady') },
  { title: '1.0 runs no Jobs', manifest: clusterOf({}, { name: 'x'.repeat(45) }) },
]);

const big = (replicas = 1) => ({ instances: [{ name: 'big', replicas }] });
const prefixed = (name, persistentVolumeClaimName) => ({ ...claim(name), persistentVolumeClaimName });
const claiming = (...volumeClaimTemplates) => ({ volumeClaimTemplates });

table(t, 'manifest/name-collision', [
  {
    title: "a template's pod is another component's",
    manifest: clusterWith(big(), { name: 'main-big' }),
    deny: /instances\[0\]\.name: The pod "db-main-big-0"/,
  },
  { title: 'the template has no pods', manifest: clusterWith(big(0), { name: 'main-big' }) },
  { title: 'a name that only starts alike', manifest: clusterWith(big(), { name: 'main-bigger' }) },
  {
    title: 'two volumes in one claim',
    manifest: clusterOf(claiming(prefixed('data', 'old'), prefixed('logs', 'old'))),
    ...v11,
    deny: /the claim "old-0"/,
  },
  { title: 'each in its own', manifest: clusterOf(claiming(prefixed('data', 'old'), prefixed('logs', 'log'))), ...v11 },
  {
    title: 'shards in one claim',
    manifest: sharded(2, claiming(prefixed('data', 'old'))),
    ...v11,
    deny: /every shard gets the same names/,
  },
  { title: 'a single shard', manifest: sharded(1, claiming(prefixed('data', 'old'))), ...v11 },
  {
    title: "a component's Service",
    manifest: exposing(out({}, { serviceName: 'main-headless' })),
    warn: /also one of the component "main"/,
  },
  {
    title: 'two entries, one Service',
    manifest: exposing(out(), out({}, { name: 'again' })),
    warn: /"out" and "again" both make/,
  },
  {
    title: "another Cluster's Service",
    manifest: exposing(out()),
    ...on('1.0.2', service('db-out', 'shop')),
    warn: /belongs to "shop"/,
  },
  { title: 'its own', manifest: exposing(out()), ...on('1.0.2', service('db-out', 'db')) },
]);

const spaced = { 'cost centre': '4711' };

table(t, 'manifest/annotations', [
  {
    title: 'on a component',
    manifest: clusterOf({ annotations: spaced }),
    deny: /"cost centre" is not a valid annotation key.*the pods/,
  },
  {
    title: 'on a claim',
    manifest: clusterOf(claiming({ ...claim(), annotations: spaced })),
    deny: /the claims "data"/,
  },
  { title: 'on a Service', manifest: exposing(out({}, { annotations: spaced })), deny: /the Service "db-out"/ },
  { title: 'on every shard, said once', manifest: sharded(3, { annotations: spaced }), deny: /template\.annotations/ },
  {
    title: 'on a template with no pods',
    manifest: clusterOf({ instances: [{ name: 'big', replicas: 0, annotations: spaced }] }),
  },
  {
    title: 'capitals in a prefix, and any value',
    manifest: clusterOf({ annotations: { 'Example.com/Owner': 'a b: c' } }),
  },
  {
    title: 'too large',
    manifest: clusterOf({ annotations: { a: 'x'.repeat(256 * 1024) } }),
    deny: /more than 256 KiB/,
  },
  { title: 'large', manifest: clusterOf({ annotations: { a: 'x'.repeat(255 * 1024) } }) },
]);

const withTls = componentDefinition(undefined, { tls: { volumeName: 'tls' } });
const issued = (namespace, tls = true) =>
  clusterOf({ tls, issuer: { name: 'UserProvided', secretRef: { name: 'db-tls', namespace } } });

table(t, 'manifest/tls-namespace', [
  {
    title: 'no namespace',
    manifest: issued(),
    ...on('1.0.1', withTls),
    deny: /secretRef\.namespace: .*set namespace to default/,
  },
  { title: 'with one', manifest: issued('default'), ...on('1.0.1', withTls) },
  { title: 'TLS is off', manifest: issued(undefined, false), ...on('1.0.1', withTls) },
  { title: '1.0.2 defaults it', manifest: issued(), ...on('1.0.2', withTls) },
  { title: 'a pre-release may', manifest: issued(), ...on('1.0.1-beta.5', withTls), warn: /never get its certificate/ },
]);

const ownTlsVolume = (tls) =>
  clusterOf({ tls, issuer: { name: 'KubeBlocks' }, volumes: [{ name: 'tls', secret: { secretName: 'mine' } }] });

table(t, 'manifest/duplicate-names', [
  {
    title: "a volume named like the certificate's",
    manifest: ownTlsVolume(true),
    ...on('1.0.2', withTls),
    deny: /supplies a volume named "tls"/,
  },
  { title: 'while TLS is off', manifest: ownTlsVolume(false), ...on('1.0.2', withTls) },
]);

const variable = (fields, metadata) => clusterOf({ env: [{ name: 'A', ...fields }] }, metadata);
const reading = (fieldPath) => variable({ valueFrom: { fieldRef: { fieldPath } } });
const secret = (name) => ({ valueFrom: { secretKeyRef: { name, key: 'password' } } });
const CREDENTIAL = '$(CONN_CREDENTIAL_SECRET_NAME)';
const volume = (source, fields) => clusterOf({ volumes: [{ name: 'extra', ...source }], ...fields });
const withMode = (defaultMode) => volume({ configMap: { name: 'settings', defaultMode } });
const twoSources = { emptyDir: {}, hostPath: { path: '/data' } };
const mounting = (name, mountPath) =>
  clusterOf({ instances: [{ name: 'big', volumes: [{ name: 'extra' }], volumeMounts: [{ name, mountPath }] }] }, old);
const noServer = { dnsPolicy: 'None' };

table(t, 'manifest/pod-fields', [
  {
    title: 'a value and a source',
    manifest: variable({ value: 'x', ...secret('s') }),
    deny: /both value and valueFrom/,
  },
  { title: 'an empty value and a source', manifest: variable({ value: '', ...secret('s') }) },
  { title: 'a label read with a dot', manifest: reading('metadata.labels.team'), deny: /metadata\.labels\['team'\]/ },
  { title: 'a label read by its key', manifest: reading("metadata.labels['a.b/c']") },
  {
    title: 'a value in the name is not repeated',
    manifest: variable({ name: 'PASSWORD=hunter2' }),
    deny: /^(?!.*hunter2).*goes on with "="/,
  },
  { title: 'a space in a name', manifest: variable({ name: 'A B' }), kubernetesVersion: 'v1.34.0' },
  {
    title: 'on an old server',
    manifest: variable({ name: 'A B' }),
    kubernetesVersion: 'v1.29.0',
    deny: /before Kubernetes 1\.32/,
  },
  { title: 'behind a feature gate', manifest: variable({ name: 'A B' }), kubernetesVersion: 'v1.31.0', warn: /"A B"/ },
  { title: "0.9 fills in its Secret's name", manifest: variable(secret(CREDENTIAL), old), ...v09 },
  { title: '1.0 does not', manifest: variable(secret(CREDENTIAL)), deny: /not a valid name for a Secret/ },
  { title: 'two sources', manifest: volume(twoSources), deny: /more than one source/ },
  { title: 'no source is an emptyDir', manifest: volume({}) },
  { title: 'no pods to refuse', manifest: volume(twoSources, { replicas: 0 }) },
  {
    title: 'an old fault, in an update',
    manifest: volume(twoSources, { replicas: 2 }),
    old: volume(twoSources),
    warn: /more than one source/,
  },
  { title: 'an octal mode read as decimal', manifest: withMode(644), deny: /420 for 0644/ },
  { title: 'the widest mode', manifest: withMode(0o777) },
  {
    title: "a mount over the engine's",
    manifest: mounting('extra', '/data'),
    ...v09,
    deny: /Two volumes are mounted at "\/data"/,
  },
  { title: 'a mount beside it', manifest: mounting('extra', '/extra'), ...v09 },
  {
    title: 'a mount of nothing',
    manifest: mounting('extras', '/extra'),
    ...v09,
    warn: /no volume "extras".*write extra/,
  },
  { title: 'no name server', manifest: clusterOf({ network: noServer }), ...v11, deny: /needs a name server/ },
  { title: 'one', manifest: clusterOf({ network: { ...noServer, dnsConfig: { nameservers: ['fd00::10'] } } }), ...v11 },
  { title: '1.0 has no such field', manifest: clusterOf({ network: noServer }) },
  {
    title: 'an impossible account',
    manifest: clusterOf({ serviceAccountName: 'My_Account' }),
    deny: /name for a ServiceAccount/,
  },
]);

const declaring = (spec) =>
  on('1.0.2', componentDefinition(undefined, { services: [{ name: 'db', serviceName: 'db', spec }] }));
const typed = (serviceType) => clusterOf({ services: [{ name: 'db', serviceType }] });
const onPort = (nodePort, type = 'NodePort') => ({ type, ports: [{ port: 6379, nodePort }] });

table(t, 'manifest/service-fields', [
  { title: 'no ports', manifest: exposing(out({ ports: [] })), deny: /has no ports/ },
  { title: 'headless needs none', manifest: exposing(out({ ports: [], clusterIP: 'None' })) },
  {
    title: 'nor does an alias',
    manifest: exposing(out({ ports: [], type: 'ExternalName', externalName: 'db.example.' })),
  },
  {
    title: 'two ports with no names',
    manifest: exposing(out({ ports: [{ port: 1 }, { port: 2 }] })),
    deny: /a name for each/,
  },
  {
    title: 'one port for two protocols',
    manifest: exposing(out({ ports: [...ports, { name: 'udp', port: 6379, protocol: 'UDP' }] })),
  },
  {
    title: 'a number in quotes',
    manifest: exposing(out({ ports: [{ port: 1, targetPort: '6379' }] })),
    deny: /without quotes/,
  },
  {
    title: 'a node port on a ClusterIP',
    manifest: exposing(out(onPort(30_379, 'ClusterIP'))),
    deny: /cannot have a nodePort/,
  },
  { title: 'on a LoadBalancer', manifest: exposing(out(onPort(30_379, 'LoadBalancer'))) },
  { title: 'outside the usual range', manifest: exposing(out(onPort(6379))), warn: /default range/ },
  {
    title: 'where the range is wider',
    manifest: exposing(out(onPort(6379))),
    ...on('1.0.2', service('web', 'shop', onPort(8080))),
  },
  {
    title: 'a range with no length',
    manifest: exposing(out({ type: 'LoadBalancer', loadBalancerSourceRanges: ['10.0.0.1'] })),
    deny: /prefix length/,
  },
  {
    title: 'giving up an address',
    manifest: exposing(out({ clusterIP: 'None' })),
    old: exposing(out()),
    ...on('1.0.2', service('db-out', 'db')),
    deny: /cannot give up its address/,
  },
  {
    title: 'another type keeps it',
    manifest: exposing(out({ type: 'LoadBalancer' })),
    old: exposing(out()),
    ...on('1.0.2', service('db-out', 'db')),
  },
  {
    title: "a type that the definition's Service cannot have",
    manifest: typed('LoadBalancer'),
    ...declaring({ ports, clusterIP: 'None' }),
    deny: /serviceType: .*choose another serviceType/,
  },
  { title: 'one that it can', manifest: typed('LoadBalancer'), ...declaring({ ports }) },
  { title: 'a definition whose ports were not kept', manifest: typed('LoadBalancer'), ...declaring({}) },
]);
