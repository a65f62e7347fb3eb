// The same cluster and manifests, with ten of Karpenter's NodePools and without.
import { crd } from '../../support/crds.js';
import { nodeClassRef } from '../../support/node-pools.js';
import { ZONE } from '../../support/objects.js';
import { times } from '../../support/random.js';
import { standInCluster } from '../clusters.js';
import { inTurn, median, ratioRow } from '../figures.js';
import { POOL, zoneOf } from '../fixtures/nodes.js';
import { withRequest } from '../load.js';
import { checkVerdicts, startKbguard } from '../servers.js';
import { meanReview } from './scaling.js';

const AWS = 'karpenter.k8s.aws/instance';
const ONLY_A_POOL = 'analytics';
const TAINTED = ['database', 'spot', 'gpu'];
const NAMES = ['general', 'memory', ...TAINTED, ONLY_A_POOL, 'batch', 'web', 'ci', 'edge'];
const oneOf = (key, ...values) => ({ key, operator: 'In', values });

// The three ways in which teams bound a pool's machines.
const MACHINES = [
  [oneOf(`${AWS}-category`, 'c', 'm', 'r'), { key: `${AWS}-generation`, operator: 'Gt', values: ['5'] }],
  [oneOf(`${AWS}-family`, 'm6i', 'm7i', 'r6i', 'r7i')],
  [oneOf('node.kubernetes.io/instance-type', 'r6i.2xlarge', 'r6i.4xlarge', 'r6i.8xlarge', 'm6i.8xlarge')],
];

function nodePool(name, i) {
  const requirements = [
    ...MACHINES[i % MACHINES.length],
    { key: `${AWS}-cpu`, operator: 'Lt', values: ['65'] },
    oneOf(ZONE, ...times(3, zoneOf)),
  ];
  const taints = TAINTED.includes(name) ? [{ key: 'dedicated', value: name, effect: 'NoSchedule' }] : [];
  const template = { metadata: { labels: { [POOL]: name } }, spec: { nodeClassRef, requirements, taints } };
  return {
    apiVersion: 'karpenter.sh/v1',
    kind: 'NodePool',
    metadata: { name },
    spec: { template, limits: { cpu: 2000 } },
  };
}

/** The same Cluster on a pool that has no node yet. */
function onNewNodes({ object }) {
  const moved = structuredClone(object);
  for (const spec of moved.spec.componentSpecs ?? moved.spec.shardings.map(({ template }) => template)) {
    spec.schedulingPolicy = { ...spec.schedulingPolicy, nodeSelector: { [POOL]: ONLY_A_POOL } };
  }
  return withRequest({ object: moved });
}

export async function pools(bench) {
  const { crds, definitions, manifests, scale } = bench;
  const pooled = {
    ...bench,
    crds: [...crds, crd('NodePool', { group: 'karpenter.sh', versions: ['v1'] })],
    definitions: [...definitions, ...NAMES.map(nodePool)],
  };
  const clusters = [await standInCluster(pooled, scale.scaling), await standInCluster(bench, scale.scaling)];
  const [ten, none] = [await startKbguard(bench, clusters[0]), await startKbguard(bench, clusters[1])];
  const sound = manifests.filter(({ deniedBy }) => !deniedBy);
  const unplaced = manifests.filter(({ deniedBy }) => deniedBy === 'scheduling');
  const rows = [];
  for (const [title, sent, baseline = sent] of [
    ['A review, over all manifests', manifests],
    ['Of those that no node or pool can take', unplaced],
    ['Of sound ones that only new nodes can take', sound.map(onNewNodes), sound],
  ]) {
    await checkVerdicts(ten, sent);
    await checkVerdicts(none, baseline);
    const ms = await inTurn(scale.rounds, {
      ten: () => meanReview(bench, ten, sent),
      none: () => meanReview(bench, none, baseline),
    });
    rows.push(ratioRow(title, 'ms', median(ms.ten), ['without NodePools', median(ms.none)], { atMost: 2 }));
  }
  for (const running of [ten, none, ...clusters]) await running.stop();
  return rows;
}
