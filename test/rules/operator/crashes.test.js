import t from 'tap';
import { table, verdictOf } from '../../support/judging.js';
import {
  cluster,
  clusterOf,
  component,
  componentDefinition,
  definition,
  nodes,
  opsRequest,
  V1ALPHA1,
} from '../../support/objects.js';
import { old, on, sharded, sharding } from './support.js';

const withTls = componentDefinition(undefined, { tls: { volumeName: 'tls' } });
const noSecret = { tls: true, issuer: { name: 'UserProvided' } };
const SECRET = /no secretRef.*crashes the operator/;
const skip = { 'kbguard.io/skip': 'manifest', 'kbguard.io/skip-reason': 'it is urgent' };

const shardsOf = (...counts) =>
  cluster({ shardingSpecs: counts.map((count, i) => sharding(count, {}, { name: `s${i}` })) }, old);
const sharing = (shared) =>
  definition('ShardingDefinition', 'redis', { template: { compDef: 'redis' }, tls: { shared } });
const sharedTls = sharded(3, { tls: true, issuer: { name: 'KubeBlocks' } }, { shardingDef: 'redis' });
const ranged = (start, end) => clusterOf({ instances: [{ name: 'big', ordinals: { ranges: [{ start, end }] } }] });
const odd = componentDefinition('redis-next', { serviceVersion: 'latest' });

const entry = (service) => {
  const podSpec = { containers: [{ name: 'engine', image: 'engine' }] };
  return definition('ClusterDefinition', 'redis', { componentDefs: [{ name: 'redis', podSpec, service }] }, V1ALPHA1);
};
const legacy = (fields, spec) =>
  cluster(
    {
      clusterDefinitionRef: 'redis',
      componentSpecs: [component({ componentDef: undefined, componentDefRef: 'redis', ...fields })],
      ...spec,
    },
    old,
  );
const exposed = legacy({ services: [{ name: 'vpc', serviceType: 'LoadBalancer' }] });

const twoRefs = componentDefinition(undefined, {
  serviceRefDeclarations: ['meta', 'log'].map((name) => ({ name, optional: true })),
  vars: ['meta', 'log'].map((name) => ({
    name,
    valueFrom: { serviceRefVarRef: { name, optional: true, host: 'Optional' } },
  })),
});
const referring = (...serviceRefs) => clusterOf({ serviceRefs });
const [meta, log] = ['meta', 'log'].map((name) => ({ name, serviceDescriptor: name }));

const ports = [{ name: 'db', port: 6379 }];
const withFamilies = (ipFamilies, ipFamilyPolicy, metadata) =>
  cluster(
    { componentSpecs: [component()], services: [{ name: 'out', spec: { ports, ipFamilies, ipFamilyPolicy } }] },
    metadata,
  );

table(t, 'manifest/operator-crash', [
  {
    title: 'one of two optional references',
    manifest: referring(meta),
    ...on('1.0.1', twoRefs),
    deny: /target for "log",/,
  },
  { title: 'one without a target', manifest: referring(meta, { name: 'log' }), ...on('1.0.1', twoRefs), deny: /"log"/ },
  { title: 'both', manifest: referring(meta, log), ...on('1.0.1', twoRefs) },
  { title: 'neither, but an undeclared one', manifest: referring({ name: 'other' }), ...on('1.0.1', twoRefs) },
  { title: '1.0.2 copes with one', manifest: referring(meta), ...on('1.0.2', twoRefs) },

  ...['1.0.0', '1.1.0-beta.9', '1.2.0-alpha.3', '3.0.0'].map((version) => ({
    title: `an issuer without its Secret on ${version}`,
    manifest: clusterOf(noSecret),
    ...on(version, withTls),
    deny: SECRET,
  })),
  { title: '0.9 only stalls on it', manifest: clusterOf(noSecret, old), ...on('0.9.5', withTls) },
  { title: 'TLS is off', manifest: clusterOf({ ...noSecret, tls: false }), ...on('1.0.2', withTls) },
  {
    title: 'no annotation waives it',
    manifest: clusterOf(noSecret, { annotations: skip }),
    ...on('1.0.2', withTls),
    deny: SECRET,
  },
  {
    title: 'nor a restore',
    manifest: clusterOf(noSecret, { labels: { 'velero.io/restore-name': 'r' } }),
    ...on('1.0.2', withTls),
    deny: SECRET,
  },
  {
    title: 'nor a start',
    manifest: clusterOf(noSecret),
    old: clusterOf({ stop: true }),
    ...on('1.0.2', withTls),
    deny: SECRET,
  },
  {
    title: 'nor being too large to plan',
    manifest: clusterOf({ ...noSecret, replicas: 99_999 }),
    ...on('1.0.2', withTls),
    deny: SECRET,
  },

  ...['1.0.2', '1.2.0-alpha.3'].map((version) => ({
    title: `one IP family and no policy on ${version}`,
    manifest: withFamilies(['IPv4']),
    ...on(version),
    deny: /services\[0\]\.spec\.ipFamilyPolicy: The Service "out" lists one IP family.*SingleStack/,
  })),
  { title: 'with a policy', manifest: withFamilies(['IPv4'], 'SingleStack') },
  { title: 'no family', manifest: withFamilies([]) },
  { title: 'before 0.8.3', manifest: withFamilies(['IPv4'], undefined, old), ...on('0.8.2') },
  {
    title: 'one IP family in an Expose request',
    manifest: opsRequest({
      type: 'Expose',
      expose: [{ componentName: 'main', switch: 'Enable', services: [{ name: 'out', ports, ipFamilies: ['IPv4'] }] }],
    }),
    ...on('1.0.2', clusterOf()),
    deny: /^spec\.expose\[0\]\.services\[0\]\.ipFamilyPolicy: .*one IP family/,
  },

  { title: 'no shards', manifest: shardsOf(0), ...on('0.9.5'), deny: /shards: The last sharding, "s0", has no shards/ },
  { title: 'shards left out', manifest: shardsOf(undefined), ...on('0.9.6-beta.1'), deny: /has no shards/ },
  { title: 'none in the last sharding', manifest: shardsOf(2, 0), ...on('0.9.5'), deny: /"s1"/ },
  { title: 'none in an earlier one', manifest: shardsOf(0, 2), ...on('0.9.5') },
  { title: 'scaled in to none', manifest: shardsOf(0), old: shardsOf(3), ...on('0.9.5'), deny: /has no shards/ },
  { title: 'no shards on 1.0', manifest: sharded(0) },
  { title: 'no shards on an unknown release', manifest: shardsOf(0), objects: nodes(3), warn: /has no shards/ },

  {
    title: 'a shared certificate without support',
    manifest: sharedTls,
    ...on('1.0.2', sharing(true)),
    deny: /would share a certificate/,
  },
  { title: 'with support', manifest: sharedTls, ...on('1.0.2', sharing(true), withTls) },
  { title: 'not shared', manifest: sharedTls, ...on('1.0.2', sharing(false)) },

  { title: 'a range to the largest ordinal', manifest: ranged(2 ** 31 - 3, 2 ** 31 - 1), deny: /counter overflows/ },
  { title: 'a short range just below it', manifest: ranged(2 ** 31 - 3, 2 ** 31 - 2) },
  { title: 'two billion ordinals', manifest: ranged(0, 2e9), deny: /exhaust its memory/ },
  { title: 'twenty million', manifest: ranged(0, 2e7), warn: /may exhaust/ },
  { title: 'a roomy range', manifest: ranged(0, 9999) },

  {
    title: 'a version that cannot be ranked',
    manifest: clusterOf(),
    ...on('1.0.2', odd),
    deny: /redis-next offers "latest"/,
  },
  {
    title: 'in a definition that does not match',
    manifest: clusterOf({ componentDef: 'redis-7' }),
    ...on('1.0.2', odd),
  },
  { title: 'or is the only one', manifest: clusterOf({ componentDef: 'redis-next' }), ...on('1.0.2', odd) },

  {
    title: 'legacy Services with no ports to copy',
    manifest: exposed,
    ...on('0.9.5', entry()),
    deny: /no service to take their ports from/,
  },
  { title: 'with ports', manifest: exposed, ...on('0.9.5', entry({ ports: [{ port: 6379 }] })) },
  {
    title: 'a shortcut with a lone componentDefRef',
    manifest: legacy({}, { clusterDefinitionRef: undefined, tenancy: 'SharedNode' }),
    ...on('0.9.5', entry()),
    deny: /spec\.tenancy is set/,
  },
  {
    title: 'a shortcut with sound references',
    manifest: legacy({}, { tenancy: 'SharedNode' }),
    ...on('0.9.5', entry()),
  },
]);

t.test('a crash is one finding', async (t) => {
  const rules = (manifest, options) => verdictOf(manifest, options).findings.map(({ rule }) => rule);
  t.same(rules(clusterOf(noSecret), on('1.0.2', withTls)), ['manifest/operator-crash']);
  t.same(rules(sharedTls, on('1.0.2', sharing(true))), ['manifest/operator-crash']);
  t.same(rules(shardsOf(0), on('0.9.5')), ['manifest/operator-crash']);
  t.same(rules(sharded(0)), ['manifest/no-components']);
});
