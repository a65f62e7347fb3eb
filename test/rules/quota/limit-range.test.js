import t from 'tap';
import { boundClaim, mounting, namespaced, on, withClaim, withoutDefinitions } from '../../support/databases.js';
import { table } from '../../support/judging.js';
import { clusterOf, componentDefinition, sized } from '../../support/objects.js';

const range = (type, bounds, name = 'bounds') =>
  namespaced('LimitRange', name, { spec: { limits: [{ type, ...bounds }] } });
const container = (bounds, ...objects) => on(range('Container', bounds), ...objects);
const asking = (resources) => clusterOf({ resources });
const withInit = (resources) =>
  componentDefinition(
    undefined,
    mounting(['data'], {}, { initContainers: [{ name: 'init', image: 'init', resources }] }),
  );
const sidecar = withInit(sized('1Gi'));
sidecar.spec.runtime.initContainers[0].restartPolicy = 'Always';
const burstable = asking({ requests: { memory: '1Gi' }, limits: { memory: '4Gi' } });
const requestOnly = asking({ requests: { memory: '2Gi' } });
const claims = (bounds, ...objects) => on(range('PersistentVolumeClaim', bounds), ...objects);

table(t, 'quota/limit-range', [
  {
    title: 'at both bounds',
    manifest: clusterOf(),
    objects: container({ min: { memory: '2Gi' }, max: { memory: '2Gi' } }),
  },
  {
    title: 'above the maximum',
    manifest: clusterOf(),
    objects: container({ max: { memory: '1Gi' } }),
    deny: /limits.memory: .*limit of 2Gi.* at most 1Gi.* to 1Gi or less/,
  },
  {
    title: 'below the minimum',
    manifest: burstable,
    objects: container({ min: { memory: '2Gi' } }),
    deny: /requests.memory: .*request of 1Gi/,
  },
  { title: 'at the ratio', manifest: burstable, objects: container({ maxLimitRequestRatio: { memory: 4 } }) },
  {
    title: 'above it',
    manifest: burstable,
    objects: container({ maxLimitRequestRatio: { memory: 2 } }),
    deny: /set requests.memory to 2Gi or more/,
  },
  {
    title: 'a zero limit is under any maximum',
    manifest: asking({}),
    objects: container({ max: { memory: '1Gi' } }, withInit()),
  },
  {
    title: 'and under any minimum',
    manifest: asking({}),
    objects: container({ min: { cpu: '100m' } }),
    deny: /KubeBlocks sets 0/,
  },
  {
    title: 'and has no ratio',
    manifest: asking({}),
    objects: container({ maxLimitRequestRatio: { cpu: 2 } }),
    deny: /above 0/,
  },
  {
    title: "the addon's unsized container",
    manifest: clusterOf(),
    objects: container({ min: { cpu: '100m', memory: '64Mi' } }, withInit()),
    deny: /container "init"/,
  },
  {
    title: 'an unknown definition may size it',
    manifest: asking(undefined),
    ...withoutDefinitions(),
    objects: [...withoutDefinitions().objects, range('Container', { min: { cpu: '100m' } })],
    warn: /at least 100m/,
  },
  {
    title: 'a default limit below the request',
    manifest: requestOnly,
    objects: container({ default: { memory: '1Gi' } }),
    deny: /default memory limit of 1Gi.* to 2Gi or more/,
  },
  { title: 'one at the request', manifest: requestOnly, objects: container({ default: { memory: '2Gi' } }) },
  {
    title: 'several defaults, of which any may win',
    manifest: requestOnly,
    objects: container({ default: { memory: '1Gi' } }, range('Container', { default: { memory: '4Gi' } }, 'more')),
    warn: /default memory limit/,
  },
  {
    title: 'a pod with its sidecar',
    manifest: clusterOf(),
    objects: on(range('Pod', { max: { memory: '2Gi' } }), sidecar),
    deny: /limit of 3Gi.* a pod at most 2Gi/,
  },
  {
    title: 'an init container is not added',
    manifest: clusterOf(),
    objects: on(range('Pod', { max: { memory: '2Gi' } }), withInit(sized('1Gi'))),
  },
  {
    title: 'a pod with no limit',
    manifest: requestOnly,
    objects: on(range('Pod', { max: { memory: '8Gi' } })),
    warn: /no memory limit/,
  },
  {
    title: 'a large claim',
    manifest: clusterOf(),
    objects: claims({ max: { storage: '10Gi' } }),
    deny: /size of 20Gi.* to 10Gi or less/,
  },
  {
    title: 'a small one',
    manifest: clusterOf(),
    objects: claims({ min: { storage: '50Gi' } }),
    deny: /to 50Gi or more/,
  },
  { title: 'one at the bound', manifest: clusterOf(), objects: claims({ max: { storage: '20Gi' } }) },
  {
    title: 'one that exists',
    manifest: asking(sized('4Gi')),
    old: clusterOf(),
    objects: claims({ max: { storage: '10Gi' } }, boundClaim()),
  },
  {
    title: 'one that grows',
    manifest: withClaim('30Gi'),
    old: clusterOf(),
    objects: claims({ max: { storage: '25Gi' } }, boundClaim()),
    deny: /30Gi/,
  },
  {
    title: 'more pods that would be refused',
    manifest: clusterOf({ replicas: 2 }),
    old: clusterOf(),
    objects: container({ max: { memory: '1Gi' } }),
    deny: /1Gi/,
  },
  {
    title: 'a step towards the bound',
    manifest: asking(sized('1536Mi')),
    old: clusterOf(),
    objects: container({ max: { memory: '1Gi' } }),
    warn: /not make it worse/,
  },
  {
    title: 'stale ranges',
    manifest: clusterOf(),
    objects: container({ max: { memory: '1Gi' } }),
    knowledge: { LimitRange: 'stale' },
    skipped: /out of date/,
  },
]);
