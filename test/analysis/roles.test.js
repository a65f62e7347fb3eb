import t from 'tap';
import { legacyCluster, NO_DEFINITIONS, on, running, withoutDefinitions } from '../support/databases.js';
import { table } from '../support/judging.js';
import { cluster, clusterOf, component, definition, sized } from '../support/objects.js';

// 48Mi is below every figure, so the finding tells which role was recognised, and how surely.
const resources = sized('48Mi');
// Too little only for an Elasticsearch with a fixed heap.
const roomy = { resources: sized('1Gi') };
const asking = (componentDef, fields) => ({
  manifest: clusterOf({ componentDef, resources, ...fields }),
  ...withoutDefinitions(),
});
const inTopology = (clusterDef, name) =>
  cluster({ clusterDef, componentSpecs: [component({ name, componentDef: undefined, resources })] });
const byTopology = (compDef) => ({
  manifest: inTopology('acme', 'store'),
  objects: on(
    definition('ClusterDefinition', 'acme', {
      topologies: [{ name: 'one', default: true, components: [{ name: 'store', compDef }] }],
    }),
  ).filter(({ kind }) => kind !== 'ComponentDefinition'),
  knowledge: { ...NO_DEFINITIONS, ClusterDefinition: 'known' },
});

table(t, 'memory', [
  { title: 'by the stem of the definition', ...running('kafka-broker-3.2', '48Mi'), deny: /Kafka needs/ },
  { title: 'a stem is not a prefix', ...running('mysql-proxysql-1.0.2', '48Mi') },
  { title: "a component's name proves nothing", ...running('acme-1.0.0', '48Mi', { name: 'mysql' }) },
  {
    title: 'by a legacy pair, without its version',
    manifest: legacyCluster('milvus-0.8.0/milvus', { resources }),
    ...withoutDefinitions('0.8.4'),
    warn: /4Gi is recommended for Milvus/,
  },
  {
    title: 'another pair of that addon',
    manifest: legacyCluster('kafka/kafka-exporter', { resources }),
    ...withoutDefinitions('0.8.4'),
  },
  { title: 'a prefix of one role', ...asking('tikv'), deny: /TiKV needs/ },
  { title: 'a cut-off prefix of one role', ...asking('kafka-comb'), deny: /Kafka needs/ },
  { title: 'a prefix with a version', ...asking('mysql-8.0'), deny: /MySQL needs/ },
  { title: 'a prefix that is also that of a proxy', ...asking('mysql'), warn: /MySQL needs/ },
  { title: 'a prefix of several roles and the name of none', ...asking('kafka') },
  { title: 'the version in a prefix', ...asking('elasticsearch-7'), deny: /fixed 1Gi heap/ },
  {
    title: 'serviceVersion overrules it',
    ...asking('elasticsearch-7', { serviceVersion: '7.17.0', ...roomy }),
    warn: /recommended/,
  },
  { title: 'an unknown version', ...asking('elasticsearch', roomy), warn: /recommended/ },
  { title: "an addon's version is not the engine's", ...asking('elasticsearch-1.0.3', roomy), warn: /recommended/ },
  { title: "a topology's expression", ...byTopology(String.raw`^mysql-\d+\.\d+.*$`), deny: /MySQL needs/ },
  { title: 'an expression with alternatives', ...byTopology('^tikv-|^acme-') },
  {
    title: "a topology's component",
    manifest: inTopology('kafka', 'kafka-combine'),
    ...withoutDefinitions(),
    deny: /Kafka needs/,
  },
  {
    title: 'a short name in a topology',
    manifest: inTopology('starrocks-ce', 'fe'),
    ...withoutDefinitions(),
    warn: /StarRocks FE/,
  },
  {
    title: 'a familiar name in an unknown topology',
    manifest: inTopology('acme', 'tikv'),
    ...withoutDefinitions(),
    warn: /TiKV needs/,
  },
  {
    title: 'by shardingDef',
    manifest: cluster({
      shardings: [
        {
          name: 's',
          shardingDef: 'mongo-shard',
          shards: 2,
          template: component({ componentDef: undefined, resources }),
        },
      ],
    }),
    ...withoutDefinitions(),
    deny: /MongoDB needs/,
  },
  {
    title: "a user's engine",
    ...running('acme-db-2.0.0', '48Mi'),
    config: { engines: { acme: { definitions: ['acme-db'], floor: { size: '1Gi', basis: 'we measured it' } } } },
    deny: /acme needs at least 1Gi/,
  },
  {
    title: "a user's engine wins over a shipped one",
    ...running('mysql-8.0-tiny', '48Mi'),
    config: { engines: { tiny: { definitions: ['mysql-*-tiny'] } } },
  },
]);
