import t from 'tap';
import { table } from '../support/judging.js';
import {
  claim,
  cluster,
  clusterOf,
  component,
  componentDefinition,
  opsRequest,
  platform,
  V1ALPHA1,
} from '../support/objects.js';

const on = (version, ...more) => [...platform(version), ...more];
const named = (length) => ({ name: 'n'.repeat(length) });
const sharded = (fields, metadata) =>
  cluster({ shardings: [{ name: 'shard', shards: 3, template: component(), ...fields }] }, metadata);
const old = { apiVersion: V1ALPHA1 };

table(t, 'manifest/schema', [
  { title: 'quoted replicas', manifest: clusterOf({ replicas: '3' }), deny: /\[0\]\.replicas: must be a whole number/ },
  {
    title: 'a size in GB',
    manifest: clusterOf({ resources: { limits: { memory: '2GB' } } }),
    deny: /"2GB" is not a Kubernetes quantity/,
  },
  { title: 'a mapping for a list', manifest: cluster({ componentSpecs: {} }), deny: /must be a list/ },
  { title: 'nulls are absent values', manifest: clusterOf({ serviceAccountName: null, env: null, tls: null }) },
  { title: 'a number for a quantity', manifest: clusterOf({ resources: { limits: { cpu: 0.5 } } }) },
  {
    title: "0.8's list of instance names",
    manifest: clusterOf({ instances: ['db-main-0'] }, old),
    objects: on('0.8.4'),
  },
  {
    title: 'an unknown field, even in a plan that is unchanged',
    manifest: clusterOf({ replica: 2 }),
    old: clusterOf(),
    schemaProblems: [{ path: ['spec', 'componentSpecs', 0, 'replica'], message: 'is unknown.', fix: 'remove it.' }],
    deny: /is unknown/,
  },
]);

table(t, 'manifest/no-components', [
  {
    title: 'a misspelt list',
    manifest: cluster({ componentSpec: [component()] }),
    warn: /no component and no sharding/,
  },
  { title: 'only a sharding', manifest: sharded() },
  { title: 'a ClusterDefinition may supply them', manifest: cluster({ clusterDef: 'redis' }) },
]);

table(t, 'manifest/limits', [
  { title: 'the largest int32', manifest: clusterOf({ replicas: 2147483647 }), deny: /limit of 16384/ },
  { title: 'too many shards', manifest: sharded({ shards: 2049 }), deny: /shards: 2049 shards/ },
  {
    title: 'too many pods in all',
    manifest: sharded({ shards: 2000, template: component({ replicas: 51 }) }),
    deny: /102000 pods/,
  },
  {
    title: 'too many claims in all',
    manifest: clusterOf({ replicas: 16000, volumeClaimTemplates: ['a', 'b', 'c', 'd'].map((name) => claim(name)) }),
    deny: /64000 claims/,
  },
  { title: 'at the limit', manifest: clusterOf({ replicas: 16384 }) },
  {
    title: 'a step back toward it',
    manifest: clusterOf({ replicas: 20000 }),
    old: clusterOf({ replicas: 30000 }),
    warn: /not make it worse/,
  },
]);

const withService = (fields) =>
  componentDefinition('redis-7-1.0.2', { services: [{ name: 'out', serviceName: 'advertised-listener', ...fields }] });
table(t, 'manifest/names', [
  { title: '54 characters with the component', manifest: clusterOf({}, named(49)) },
  { title: '55', manifest: clusterOf({}, named(50)), deny: /64 characters.*to 49 characters/ },
  { title: 'a shard has four more', manifest: sharded({}, named(45)), deny: /-shard-xxx-headless/ },
  { title: '50 with the sharding', manifest: sharded({}, named(44)) },
  { title: 'a dot', manifest: clusterOf({}, { name: 'a.b' }), deny: /metadata.name.*name it "a-b"/ },
  {
    title: 'a capital in a claim template',
    manifest: clusterOf({ volumeClaimTemplates: [claim('Data')] }),
    deny: /pod volume/,
  },
  { title: 'no name', manifest: clusterOf({}, { name: undefined }), deny: /has no name/ },
  { title: 'a generated name', manifest: clusterOf({}, { name: undefined, generateName: 'db-' }) },
  {
    title: 'a generated name counts five more',
    manifest: clusterOf({}, { name: undefined, generateName: 'n'.repeat(45) }),
    deny: /64 characters/,
  },
  {
    title: "a definition's longer Service",
    manifest: clusterOf({}, named(45)),
    objects: on('1.0.2', withService()),
    deny: /advertised-listener/,
  },
  {
    title: 'one that is not provisioned',
    manifest: clusterOf({}, named(45)),
    objects: on('1.0.2', withService({ disableAutoProvision: true })),
  },
  { title: "a template's pod", manifest: clusterOf({ instances: [named(54)] }), deny: /The pod "db-main-n+-0"/ },
  {
    title: '1.1 without a headless Service',
    manifest: clusterOf({}, named(55)),
    objects: on('1.1.0', componentDefinition('redis-7-1.0.2', { disableDefaultHeadlessService: true })),
  },
  {
    title: 'a long StatefulSet',
    manifest: clusterOf({}, { ...named(48), ...old }),
    objects: on('0.8.4'),
    warn: /revision label/,
  },
]);

const digit = clusterOf({}, { name: '2fa' });
table(t, 'manifest/leading-digit', [
  { title: 'version unknown', manifest: digit, warn: /before 1.36\./ },
  { title: 'before 1.36', manifest: digit, kubernetesVersion: 'v1.34.3-eks-1', deny: /this is 1.34.3/ },
  { title: 'from 1.36', manifest: digit, kubernetesVersion: 'v1.36.0' },
  { title: 'a later digit', manifest: clusterOf({}, { name: 'db2' }) },
]);

table(t, 'manifest/labels', [
  { title: 'a space in a value', manifest: clusterOf({ labels: { team: 'a b' } }), deny: /labels.team: "a b"/ },
  {
    title: 'two slashes in a key',
    manifest: clusterOf({ instances: [{ name: 'x', labels: { 'a/b/c': 'd' } }] }),
    deny: /label key/,
  },
  {
    title: 'valid ones',
    manifest: clusterOf({ labels: { 'example.com/A_b': 'v1.2_X', empty: '', long: 'x'.repeat(63) } }),
  },
]);

const env = [
  { name: 'A', value: '1' },
  { name: 'A', value: '2' },
];
table(t, 'manifest/duplicate-names', [
  { title: 'components', manifest: cluster({ componentSpecs: [component(), component()] }), deny: /\[1\]\.name/ },
  {
    title: 'a component and a sharding',
    manifest: cluster({
      componentSpecs: [component()],
      shardings: [{ name: 'main', shards: 1, template: component() }],
    }),
    deny: /shardings\[0\]\.name/,
  },
  {
    title: 'instance templates',
    manifest: clusterOf({ replicas: 2, instances: [{ name: 'a' }, { name: 'a' }] }),
    deny: /instance template/,
  },
  { title: 'variables', manifest: clusterOf({ env }), deny: /env\[1\]/ },
  { title: 'variables before 0.9', manifest: clusterOf({ env }, old), objects: on('0.8.4') },
  {
    title: 'a template overrides a variable',
    manifest: clusterOf({ env: [env[0]], instances: [{ name: 'a', env: [env[1]] }] }),
  },
  {
    title: 'a claim and a volume',
    manifest: clusterOf({ volumes: [{ name: 'data', emptyDir: {} }] }),
    deny: /component's volumes/,
  },
]);

table(t, 'manifest/counts', [
  {
    title: 'templates default to one each',
    manifest: clusterOf({ instances: [{ name: 'a' }, { name: 'b' }] }),
    deny: /at least 2/,
  },
  {
    title: 'templates take every replica',
    manifest: clusterOf({ replicas: 2, instances: [{ name: 'a', replicas: 2 }] }),
  },
  { title: 'negative', manifest: clusterOf({ replicas: -1 }), deny: /-1 replicas/ },
  {
    title: 'shard templates',
    manifest: sharded({ shardTemplates: [{ name: 'a', shards: 4 }] }),
    objects: on('1.1.0'),
    deny: /shards to at least 4/,
  },
  {
    title: 'shard templates that fit',
    manifest: sharded({ shardTemplates: [{ name: 'a', shards: 3 }] }),
    objects: on('1.1.0'),
  },
]);

const bare = component({ componentDef: undefined, name: 'copy' });
table(t, 'manifest/topology', [
  {
    title: 'no clusterDef',
    manifest: cluster({ topology: 'x', componentSpecs: [bare] }),
    deny: /spec.clusterDef names none/,
  },
  { title: 'an empty one', manifest: cluster({ topology: '', componentSpecs: [component()] }) },
  {
    title: 'with componentDefRef',
    manifest: cluster(
      { topology: 'x', clusterDefinitionRef: 'redis', componentSpecs: [{ ...bare, componentDefRef: 'redis' }] },
      old,
    ),
    objects: on('0.9.5'),
    deny: /combined with componentDefRef/,
  },
]);

table(t, 'manifest/mixed-references', [
  {
    title: 'a mixture',
    manifest: cluster({ clusterDef: 'redis', componentSpecs: [component(), bare] }),
    deny: /only on "copy"/,
  },
  { title: 'none', manifest: cluster({ clusterDef: 'redis', componentSpecs: [bare] }) },
]);

const secure = on('1.0.2', componentDefinition('redis-7-1.0.2', { tls: { volumeName: 'tls' } }));
table(t, 'manifest/tls', [
  { title: 'no issuer', manifest: clusterOf({ tls: true }), objects: secure, deny: /names no issuer/ },
  { title: 'the default issuer', manifest: clusterOf({ tls: true, issuer: {} }), objects: secure },
  {
    title: 'no secret on 0.9',
    manifest: clusterOf({ tls: true, issuer: { name: 'UserProvided' } }, old),
    objects: on('0.9.5'),
    deny: /no secretRef/,
  },
  { title: 'no support', manifest: clusterOf({ tls: true, issuer: {} }), deny: /does not support it/ },
  {
    title: 'a Cluster that exists is not sent to another definition',
    old: clusterOf(),
    manifest: clusterOf({ tls: true, issuer: {} }),
    deny: /Fix: remove tls\.$/,
  },
  { title: '0.9 needs none', manifest: clusterOf({ tls: true, issuer: {} }, old), objects: on('0.9.5') },
  { title: 'off', manifest: clusterOf({ tls: false, issuer: { name: 'UserProvided' } }) },
]);

const claiming = (spec) => clusterOf({ volumeClaimTemplates: [claim('data', '1Gi', spec)] });
table(t, 'manifest/claim-fields', [
  { title: 'no size', manifest: claiming({ resources: {} }), deny: /requests no size/ },
  { title: 'zero', manifest: claiming({ resources: { requests: { storage: '0Gi' } } }), deny: /size of 0Gi/ },
  { title: 'no access mode', manifest: claiming({ accessModes: [] }), deny: /no access mode/ },
  { title: 'a misspelt one', manifest: claiming({ accessModes: ['ReadWriteOne'] }), deny: /use ReadWriteOnce,/ },
  { title: 'another real one', manifest: claiming({ accessModes: ['ReadWriteOncePod'] }) },
]);

const asking = (requests, limits, more) => clusterOf({ resources: { requests, limits }, ...more });
table(t, 'manifest/resources', [
  { title: 'request above limit', manifest: asking({ cpu: '1001m' }, { cpu: 1 }), deny: /more than its limit of 1/ },
  { title: 'equal in other units', manifest: asking({ memory: '1536Mi' }, { memory: '1.5Gi' }) },
  { title: 'no limit', manifest: asking({ memory: '4Gi' }) },
  { title: 'a limit of zero', manifest: asking({ cpu: 1 }, { cpu: 0 }), deny: /remove the limit/ },
  {
    title: 'a template raises only the request',
    manifest: clusterOf({ instances: [{ name: 'a', resources: { requests: { memory: '4Gi' } } }] }),
    deny: /instances\[0\]/,
  },
  {
    title: 'one value inherited twice',
    manifest: asking({ cpu: 2 }, { cpu: 1 }, { replicas: 2, instances: [{ name: 'a' }] }),
    deny: /requests 2/,
  },
  { title: 'a misspelt resource', manifest: asking({ memroy: '1Gi' }), deny: /write memory/ },
  { title: 'a GPU without a limit', manifest: asking({ 'nvidia.com/gpu': 1 }), deny: /must be equal/ },
  { title: 'a GPU as a limit', manifest: asking({}, { 'nvidia.com/gpu': 1 }) },
]);

const extra = (value, more) => clusterOf({}, { annotations: { 'kubeblocks.io/extra-env': value }, ...more });
table(t, 'manifest/extra-env', [
  { title: 'a number', manifest: extra('{"A":1}', old), objects: on('0.9.5'), deny: /not a JSON object of strings/ },
  { title: 'not JSON', manifest: extra('A=1', old), objects: on('0.7.5'), deny: /not a JSON/ },
  { title: 'strings and nulls', manifest: extra('{"A":"1","B":null}', old), objects: on('0.9.5') },
  { title: '1.0 does not read it', manifest: extra('A=1') },
]);

const scale = (componentName) =>
  opsRequest({ type: 'HorizontalScaling', horizontalScaling: [{ componentName, replicas: 2 }] });
table(t, 'manifest/ops-target', [
  {
    title: 'a misspelt component',
    manifest: scale('mian'),
    objects: on('1.0.2', clusterOf()),
    warn: /componentName:.*use main/,
  },
  { title: 'a real one', manifest: scale('main'), objects: on('1.0.2', clusterOf()) },
  { title: 'no such Cluster yet', manifest: scale('main'), warn: /no Cluster "db"/ },
]);

table(t, 'manifest/resources', [
  {
    title: 'a template raises only the request',
    manifest: clusterOf({ instances: [{ name: 'big', resources: { requests: { memory: '4Gi' } } }] }),
    deny: /: The instance template "big" of "main" requests 4Gi/,
  },
]);
