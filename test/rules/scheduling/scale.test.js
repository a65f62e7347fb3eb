// Large Clusters are decided by counting, so these leave the search a single step.
import t from 'tap';
import { table, verdictOf } from '../../support/judging.js';
import { apart, clusterOf, HOSTNAME, node, nodes, sized, ZONE } from '../../support/objects.js';
import { times } from '../../support/random.js';
import {
  avoiding,
  COMPONENT,
  inZones,
  ofComponents,
  own,
  sharded,
  spreading,
  term,
  withNodes,
} from '../../support/scheduling.js';

const config = { scheduling: { searchSteps: 1 } };
const allApart = avoiding(term(HOSTNAME, own()));
const zones = (...sizes) => withNodes(inZones(...sizes.flatMap((size, zone) => times(size, () => `zone-${zone}`))));
const whole = { resources: sized('2Gi', '16') };
const shards = (schedulingPolicy, fields) => sharded(64, { replicas: 3, schedulingPolicy, ...fields });
const eachSpread = spreading(ZONE, { matchLabelKeys: [COMPONENT] }, own());

const nearlyAlike = (count) =>
  withNodes(times(count, (i) => node(`node-${i}`, { allocatable: { cpu: `${16_000 + 10 * i}m` } })));

const SHAPES = [
  ['all apart', shards(allApart), zones(191), zones(192)],
  ['each shard over three zones', shards(apart(ZONE, ''), whole), zones(100, 100, 63), zones(100, 100, 64)],
  ['each shard over three of four zones', shards(apart(ZONE, ''), whole), zones(70, 70, 32, 31), zones(64, 64, 32, 32)],
  ['each shard spread evenly', shards(eachSpread, whole), zones(100, 100, 63), zones(100, 100, 64)],
  [
    'one component spread evenly',
    clusterOf({ replicas: 192, schedulingPolicy: spreading(ZONE), ...whole }),
    zones(99, 99, 63),
    zones(99, 99, 64),
  ],
  [
    'apart from a component that declares nothing',
    ofComponents({ replicas: 191, schedulingPolicy: allApart }, { name: 'proxy', replicas: 2 }),
    zones(191),
    zones(192),
  ],
  [
    'two sizes that share the nodes',
    ofComponents(
      { replicas: 100, resources: sized('2Gi', '12') },
      { name: 'proxy', replicas: 92, resources: sized('2Gi', '9') },
    ),
    zones(191),
    zones(192),
  ],
  [
    'two sizes that waste much of nodes which differ slightly',
    ofComponents(
      { replicas: 10, resources: sized('2Gi', '11') },
      { name: 'proxy', replicas: 5, resources: sized('2Gi', '6') },
    ),
    nearlyAlike(12),
    nearlyAlike(13),
  ],
];

for (const [title, manifest, tooFew, enough] of SHAPES) {
  t.test(title, async (t) => {
    const outcome = (objects) => {
      const { findings, skipped } = verdictOf(manifest, { objects, config });
      return [...findings, ...skipped]
        .filter(({ rule }) => rule.startsWith('scheduling/'))
        .map(({ action, reason }) => action ?? reason);
    };
    t.same(outcome(tooFew), ['deny']);
    t.same(outcome(enough), []);
  });
}

const unpackable = ofComponents(
  { replicas: 2, resources: sized('2Gi', '10') },
  { name: 'proxy', resources: sized('2Gi', '7') },
  { name: 'tiny' },
);
const knapsack = ofComponents(
  ...[7, 7, 7, 5, 5].map((cpu, i) => ({ name: `part${i}`, resources: sized('2Gi', `${cpu}`) })),
);

// The search's steps are part of a review's budget, and Clusters at the CRD's maxima need that part too.
table(t, 'scheduling', [
  {
    title: 'the most shards',
    manifest: sharded(2048, { replicas: 4, schedulingPolicy: apart(HOSTNAME, '') }),
    deny: /each shard/,
  },
  { title: 'the most replicas', manifest: clusterOf({ replicas: 16384 }), deny: /set replicas to 48/ },
  {
    title: 'only the components that matter are blamed',
    manifest: unpackable,
    objects: withNodes(nodes(2)),
    deny: /pods of "main" and "proxy" cannot/,
  },
  {
    title: 'a packing that takes a search to refute',
    manifest: knapsack,
    objects: withNodes(nodes(2)),
    deny: /cannot all be placed/,
  },
  {
    title: 'running out of steps admits',
    manifest: knapsack,
    objects: withNodes(nodes(2)),
    config,
    skipped: /searchSteps \(1\)/,
  },
]);
