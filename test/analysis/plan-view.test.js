import t from 'tap';
import { planView, planViewWithSources } from '#src/analysis/plan-view.js';
import { overDefaults } from '#src/config/defaults.js';
import { formatPath } from '#src/kubernetes/objects/field-path.js';
import { planCluster } from '#src/plan/planner.js';
import { readObject } from '#src/state/read-object.js';
import { stateOf } from '../support/judging.js';
import { claim, cluster, clusterOf, component, platform, sized } from '../support/objects.js';

const GI = 2 ** 30;

function planned(manifest, objects = platform(), exists = false) {
  const state = stateOf(objects);
  return [planCluster(readObject('Cluster', manifest).value, state, overDefaults(), { exists }), state];
}

const sharded = cluster({
  shardings: [{ name: 'shard', shards: 3, template: component({ replicas: 2 }) }],
  services: [{ name: 'outside', serviceName: 'outside', spec: { type: 'LoadBalancer', ports: [{ port: 6379 }] } }],
});

t.test('a sharding is one component, and the totals count every pod', async (t) => {
  t.strictSame(planView(...planned(sharded)), {
    release: '1.0.2',
    components: [
      {
        name: 'shard',
        definition: 'redis-7-1.0.2',
        engine: 'redis',
        serviceVersion: '7.2.4',
        shards: 3,
        replicas: 2,
        pods: 6,
        cpuMillis: 1000,
        memoryBytes: 2 * GI,
        claims: [{ name: 'data', component: 'shard', storageClass: 'standard', bytes: 20 * GI, count: 6 }],
      },
    ],
    services: [
      { name: 'db-shard-xxx-headless', type: 'ClusterIP', count: 3 },
      { name: 'db-outside', type: 'LoadBalancer', count: 1 },
    ],
    totals: { pods: 6, cpuMillis: 6000, memoryBytes: 12 * GI, storageBytes: 120 * GI },
  });
});

t.test('a component shows its largest pod, and its claims by size', async (t) => {
  const instances = [{ name: 'big', resources: sized('8Gi'), volumeClaimTemplates: [claim('data', '50Gi')] }];
  const { components, totals } = planView(...planned(clusterOf({ replicas: 3, instances })));
  t.match(components[0], { memoryBytes: 8 * GI, claims: [{ count: 2 }, { count: 1, bytes: 50 * GI }] });
  t.match(totals, { memoryBytes: 12 * GI, storageBytes: 90 * GI });
});

t.test('what is unknown is left out', async (t) => {
  const { release, components, totals } = planView(...planned(clusterOf({ resources: undefined }), []));
  t.equal(release, undefined);
  t.same(Object.keys(components[0]), ['name', 'shards', 'replicas', 'pods', 'claims']);
  t.strictSame(totals, { pods: 1, storageBytes: 20 * GI });
});

t.test('a stopped component keeps only its volumes', async (t) => {
  const { totals } = planView(...planned(clusterOf({ stop: true }), platform(), true));
  t.same(totals, { pods: 0, cpuMillis: 0, memoryBytes: 0, storageBytes: 20 * GI });
});

t.test('each part leads to its field', async (t) => {
  const { view, sources } = planViewWithSources(...planned(sharded));
  const parts = [view.components[0], view.components[0].claims[0], view.services[1]];
  t.same(
    parts.map((part) => formatPath(sources.get(part).path)),
    ['spec.shardings[0]', 'spec.shardings[0].template.volumeClaimTemplates[0]', 'spec.services[0]'],
  );
});
