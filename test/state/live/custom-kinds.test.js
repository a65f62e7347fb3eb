import t from 'tap';
import { ClusterState } from '#src/state/cluster-state.js';
import { selectionsFor } from '#src/state/live/custom-kinds.js';
import { Mirror } from '#src/state/live/mirror.js';
import { crd } from '../../support/crds.js';
import { cluster, V1, V1ALPHA1 } from '../../support/objects.js';

function clusterCrd(versions, conversion) {
  const definition = crd('Cluster', { versions });
  return { ...definition, spec: { ...definition.spec, conversion } };
}

t.test('the stored version is read', async (t) => {
  const versionsRead = (...served) => selectionsFor('Cluster', clusterCrd(served))?.map(({ version }) => version);
  t.same(versionsRead('v1', 'v1alpha1'), ['v1']);
  t.same(versionsRead('v1alpha1', 'v1'), ['v1alpha1']);
  t.same(versionsRead('v2', 'v1alpha1', 'v1'), ['v1'], 'or else the newest that kbguard can read');
  t.same(versionsRead(), []);
  t.equal(versionsRead('v2'), undefined);
});

t.test("with a conversion webhook, each Cluster is read in its operator's version", async (t) => {
  const state = new ClusterState();
  const selections = selectionsFor('Cluster', clusterCrd(['v1', 'v1alpha1'], { strategy: 'Webhook' }));
  const mirrors = new Map([V1, V1ALPHA1].map((apiVersion, i) => [apiVersion, new Mirror(state, selections[i])]));
  const serve = (name, owner) => {
    const annotations = owner && { 'kubeblocks.io/crd-api-version': owner };
    for (const [apiVersion, mirror] of mirrors) mirror.put(cluster({}, { apiVersion, name, annotations }));
  };
  const held = () => Object.fromEntries(state.lastSeen('Cluster').map((each) => [each.metadata.name, each.apiVersion]));

  serve('old', V1ALPHA1);
  serve('moved', V1ALPHA1);
  serve('moved', V1);
  serve('unmarked');
  t.same(held(), { old: V1ALPHA1, moved: V1, unmarked: V1 });

  mirrors.get(V1).beginList();
  mirrors.get(V1).endList();
  t.same(held(), { old: V1ALPHA1 }, "one version's list leaves the other's objects alone");
});
