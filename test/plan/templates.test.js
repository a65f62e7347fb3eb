// Templates: their own definitions and versions, and the ordinals of their pods.
import t from 'tap';
import { overDefaults } from '#src/config/defaults.js';
import { planCluster } from '#src/plan/planner.js';
import { readObject } from '#src/state/read-object.js';
import { on, sharded } from '../rules/operator/support.js';
import { stateOf, table } from '../support/judging.js';
import { clusterOf, componentDefinition } from '../support/objects.js';

const next = componentDefinition('valkey-8', {
  serviceVersion: '8.0.1',
  replicasLimit: { minReplicas: 2, maxReplicas: 9 },
  runtime: { containers: [{ name: 'valkey', image: 'valkey' }] },
});
const v11 = on('1.1.0', next);
const groupsOf = (manifest) =>
  planCluster(readObject('Cluster', manifest).value, stateOf(v11.objects), overDefaults(), { exists: false })
    .components[0].groups;
const running = (manifest) => groupsOf(manifest).map(({ pod, runs }) => [pod.containers[0].name, runs?.serviceVersion]);
const instance = (fields) => clusterOf({ replicas: 2, instances: [{ name: 'next', ...fields }] });
const shard = (fields) => sharded(2, {}, { shardTemplates: [{ name: 'next', shards: 1, ...fields }] });

t.test("a shard template's definition gives the pod, and an instance template's only the version", async (t) => {
  t.same(running(shard({ compDef: 'valkey' })), [
    ['engine', undefined],
    ['valkey', '8.0.1'],
  ]);
  t.same(running(instance({ compDef: 'valkey' })), [
    ['engine', undefined],
    ['engine', '8.0.1'],
  ]);
});

t.test('flat ordinals go by name, round those that are listed or offline', async (t) => {
  const instances = [{ name: 'z' }, { name: 'fixed', ordinals: { ranges: [{ start: 1, end: 1e6 }] } }, { name: 'a' }];
  const groups = groupsOf(
    clusterOf({ replicas: 4, flatInstanceOrdinal: true, instances, offlineInstances: ['db-main-1'] }),
  );
  t.same(
    groups.map(({ pods }) => pods[0].suffix),
    ['-0', '-1000002', '-2', '-1000001'],
  );
});

table(t, 'definition', [
  {
    title: "a template's definition is missing",
    manifest: instance({ compDef: 'redis-99' }),
    ...v11,
    deny: /instances\[0\]\.compDef: No installed/,
  },
  {
    title: 'even with no replicas',
    manifest: instance({ compDef: 'redis-99', replicas: 0 }),
    ...v11,
    deny: /redis-99/,
  },
  {
    title: "its version must be of the component's definition",
    manifest: instance({ serviceVersion: '8.0.1' }),
    ...v11,
    deny: /instances\[0\]\.serviceVersion: .*"redis-7-1\.0\.2"/,
  },
  { title: 'or of its own', manifest: instance({ compDef: 'valkey', serviceVersion: '8.0.1' }), ...v11 },
  { title: '1.0 has no such fields', manifest: instance({ compDef: 'redis-99' }) },
  {
    title: "a shard template's ShardingDefinition is missing",
    manifest: shard({ shardingDef: 'none' }),
    ...v11,
    deny: /shardTemplates\[0\]\.shardingDef/,
  },
  {
    title: "a shard template has its definition's limit",
    manifest: shard({ compDef: 'valkey' }),
    ...v11,
    deny: /"next".*at least 2/,
  },
]);
