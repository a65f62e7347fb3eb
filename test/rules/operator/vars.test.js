import t from 'tap';
import { table } from '../../support/judging.js';
import { cluster, component, componentDefinition, definition } from '../../support/objects.js';
import { clusterWith, on, sharding } from './support.js';

const reading = (source, reference, name = 'proxy-1.0.2') =>
  componentDefinition(name, { vars: [{ name: 'TARGET', valueFrom: { [source]: reference } }] });
const proxyOf = (reference, ...more) =>
  on('1.0.2', reading('componentVarRef', { compDef: '^redis-\\d', ...reference }), ...more);
const many = (strategy) => ({ multipleClusterObjectOption: { strategy } });
const proxy = { name: 'proxy', componentDef: 'proxy' };
const [alone, pair, crowd] = [clusterWith(proxy), clusterWith(proxy, {}), clusterWith(proxy, {}, { name: 'more' })];
const withShards = (...args) => cluster({ componentSpecs: [component(proxy)], shardings: [sharding(...args)] });
const topologies = definition('ClusterDefinition', 'redis', {
  topologies: [
    { name: 'lone', components: [{ name: 'proxy', compDef: 'proxy' }] },
    {
      name: 'full',
      components: [
        { name: 'proxy', compDef: 'proxy' },
        { name: 'main', compDef: 'redis' },
      ],
    },
  ],
});
const inTopology = (topology) =>
  cluster({ clusterDef: 'redis', topology, componentSpecs: [component({ ...proxy, componentDef: undefined })] });
const redis = (spec) => componentDefinition('redis-7-1.0.2', spec);
const accounts = redis({ systemAccounts: [{ name: 'app' }] });
const password = (fields) => reading('credentialVarRef', { compDef: 'redis', name: 'app', ...fields });
const disabled = clusterWith(proxy, { systemAccounts: [{ name: 'app', disabled: true }] });
const onRequest = on(
  '1.0.2',
  reading('serviceVarRef', { compDef: 'redis', name: 'outside' }),
  redis({ services: [{ name: 'outside', serviceName: 'outside', disableAutoProvision: true }] }),
);
const hostPort = on(
  '1.0.2',
  redis({ hostNetwork: {}, vars: [{ name: 'PORT', valueFrom: { hostNetworkVarRef: {} } }] }),
);

table(t, 'definition/vars', [
  {
    title: 'a proxy alone',
    manifest: alone,
    ...proxyOf(),
    deny: /"proxy" needs a component.*TARGET.*add a component with the componentDef redis-7-1\.0\.2\./,
  },
  { title: 'with its database', manifest: pair, ...proxyOf() },
  { title: 'a stopped database is still there', manifest: clusterWith(proxy, { stop: true }), ...proxyOf() },
  { title: 'an optional one may be absent', manifest: alone, ...proxyOf({ optional: true }) },
  { title: 'many may not be none', manifest: alone, ...proxyOf(many('individual')), deny: /has none/ },
  {
    title: 'the needed addon is not installed',
    manifest: alone,
    ...proxyOf({ compDef: 'etcd' }),
    deny: /have the addon installed whose definition matches "etcd"/,
  },
  {
    title: 'an unresolved component may be the one',
    manifest: clusterWith(proxy, { componentDef: 'reddis' }),
    ...proxyOf(),
  },
  {
    title: 'another topology has it',
    manifest: inTopology('lone'),
    ...proxyOf({}, topologies),
    deny: /topology that has it \(full\)/,
  },
  { title: 'the topology adds it', manifest: inTopology('full'), ...proxyOf({}, topologies) },
  { title: 'two candidates', manifest: crowd, ...proxyOf(), deny: /\[2\]\.name: .*there are 2 \("main" and "more"\)/ },
  { title: 'two for an optional variable', manifest: crowd, ...proxyOf({ optional: true }), deny: /there are 2/ },
  { title: 'two where many are taken', manifest: crowd, ...proxyOf(many('combined')) },
  {
    title: 'passwords cannot be combined',
    manifest: crowd,
    ...on('1.0.2', accounts, password(many('combined'))),
    deny: /there are 2/,
  },
  { title: 'passwords one by one', manifest: crowd, ...on('1.0.2', accounts, password(many('individual'))) },
  {
    title: 'a component that matches means itself',
    manifest: clusterWith({}, { name: 'more' }),
    ...on('1.0.2', reading('componentVarRef', { compDef: 'redis' }, 'redis-7-1.0.2')),
  },
  { title: 'each shard counts', manifest: withShards(3), ...proxyOf(), deny: /3 shards of "shard"/ },
  { title: 'one shard', manifest: withShards(1), ...proxyOf() },
  { title: 'no shard', manifest: withShards(0), ...proxyOf(), deny: /has none/ },
  {
    title: 'a shard template of another definition does not count',
    manifest: withShards(2, {}, { shardTemplates: [{ name: 'other', shards: 1, compDef: 'valkey' }] }),
    ...on('1.1.0', reading('componentVarRef', { compDef: 'redis' }), componentDefinition('valkey-8')),
  },
  {
    title: 'a disabled account',
    manifest: disabled,
    ...on('1.0.2', accounts, password()),
    deny: /disabled: The account "app" of "main" is disabled/,
  },
  {
    title: 'a disabled account that is optional',
    manifest: disabled,
    ...on('1.0.2', accounts, password({ optional: true })),
  },
  { title: 'a Service made on request', manifest: pair, ...onRequest, deny: /add an entry named "outside"/ },
  { title: 'and requested', manifest: clusterWith(proxy, { services: [{ name: 'outside' }] }), ...onRequest },
  { title: 'a host port', manifest: clusterWith({}), ...hostPort, deny: /does not use the host's network/ },
  { title: "on the host's network", manifest: clusterWith({ network: { hostNetwork: true } }), ...hostPort },
  { title: 'an edit removes the database', manifest: alone, old: pair, ...proxyOf(), deny: /has none/ },
  {
    title: 'a pre-release',
    manifest: alone,
    ...on('1.2.0-alpha.3', reading('serviceVarRef', { compDef: 'redis' })),
    warn: /has none/,
  },
]);
