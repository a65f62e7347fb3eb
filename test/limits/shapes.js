// Manifests in which two lists grow at once, as a tenant who wanted to keep the webhook busy would write them.
import { claim, cluster, component, HOSTNAME, node, ZONE } from '../support/objects.js';
import { seeded, times } from '../support/random.js';
import { own, REQUIRED, term, withNodes } from '../support/scheduling.js';

const POD_NAME = 'apps.kubeblocks.io/pod-name';
const keyOf = (i) => [HOSTNAME, ZONE][i % 16] ?? `example.com/key-${i % 16}`;
const keyed = (n, make) => Object.fromEntries(times(n, make));
const policy = ({ base }) => (base.schedulingPolicy ??= {});
const affinity = (draft) => (policy(draft).affinity ??= {});
const notIn = (i, values = ['x']) => ({ key: `example.com/k${i}`, operator: 'NotIn', values });
const distinctTerm = (key, i) => ({
  topologyKey: key,
  labelSelector: { matchLabels: own(), matchExpressions: [notIn(i)] },
});
const nodeTerms = (draft, nodeSelectorTerms) => (affinity(draft).nodeAffinity = { [REQUIRED]: { nodeSelectorTerms } });
const templates = (make) => (draft, n) => (draft.base.instances = times(n, (i) => ({ name: `t${i}`, ...make(i) })));
const sizedBy = (i) => ({ resources: { requests: { cpu: `${5000 + 7 * i}m` } } });

/** Each makes one list `n` long. */
export const LISTS = {
  components: (draft, n) => (draft.copies = { n, vary: () => ({}) }),
  componentSizes: (draft, n) => (draft.copies = { n, vary: sizedBy }),
  expressions: (draft, n) =>
    (draft.copies = { n, vary: (i) => ({ componentDef: `(.?){900}(\\pL?){900}(.*){900}z${i}` }) }),
  modestExpressions: (draft, n) => (draft.copies = { n, vary: (i) => ({ componentDef: `(.?){70}z${i % 16}` }) }),
  definitionNames: (draft, n) => (draft.copies = { n, vary: (i) => ({ componentDef: `absent-${i}` }) }),
  shards: (draft, n) => (draft.shards = n),
  shardTemplates: (draft, n) => (draft.shardTemplates = times(n, (i) => ({ name: `s${i}`, shards: 1 }))),
  replicas: (draft, n) => (draft.base.replicas = n),
  templates: templates(() => ({ env: [{ name: 'OWN', value: 'x' }] })),
  templateSizes: templates(sizedBy),
  templateSelectors: templates((i) => ({ schedulingPolicy: { nodeSelector: { [HOSTNAME]: `absent-${i}` } } })),
  env: (draft, n) => (draft.base.env = times(n, (i) => ({ name: `V${i}`, value: 'x' }))),
  longText: (draft, n) => (draft.base.env = [{ name: 'LONG', value: 'x'.repeat(100 * n) }]),
  labels: (draft, n) => (draft.base.labels = keyed(n, (i) => [`example.com/l${i}`, 'x'])),
  badLabels: (draft, n) => (draft.base.labels = keyed(n, (i) => [`not a key ${i}`, 'x'])),
  annotations: (draft, n) => (draft.base.annotations = keyed(n, (i) => [`example.com/a${i}`, 'x'])),
  claims: (draft, n) => (draft.base.volumeClaimTemplates = times(n, (i) => claim(`data${i || ''}`))),
  classes: (draft, n) =>
    (draft.base.volumeClaimTemplates = times(n, (i) => claim(`d${i}`, '1Gi', { storageClassName: `c${i}` }))),
  volumes: (draft, n) =>
    (draft.base.volumes = times(n, (i) => ({ name: `v${i}`, persistentVolumeClaim: { claimName: `c${i}` } }))),
  offline: (draft, n) => (draft.base.offlineInstances = times(n, (i) => `db-main-${i}`)),
  ranges: (draft, n) => (draft.base.ordinals = { ranges: times(n, (i) => ({ start: 1000 * i, end: 1000 * i + 999 })) }),
  serviceRefs: (draft, n) => (draft.base.serviceRefs = times(n, (i) => ({ name: `r${i}`, cluster: `other-${i}` }))),
  configs: (draft, n) => (draft.base.configs = times(n, (i) => ({ name: `c${i}` }))),
  accounts: (draft, n) => (draft.base.systemAccounts = times(n, (i) => ({ name: `a${i}` }))),
  services: (draft, n) =>
    (draft.spec.services = times(n, (i) => ({
      name: `s${i}`,
      serviceName: `s${i}`,
      componentSelector: `x${i}`,
      spec: { ports: [{ port: 80 }] },
    }))),
  ownServices: (draft, n) => (draft.base.services = times(n, (i) => ({ name: `s${i}`, podService: true }))),
  nodePorts: (draft, n) =>
    (draft.spec.services = times(n, (i) => ({
      name: `s${i}`,
      serviceName: `s${i}`,
      componentSelector: 'main',
      roleSelector: `role-${i}`,
      spec: { type: 'NodePort', ports: times(16, (k) => ({ name: `p${k}`, port: 80 + k, nodePort: 30_000 + k })) },
    }))),
  hostPorts: (draft, n) =>
    (draft.base.network = { hostNetwork: true, hostPorts: times(n, (i) => ({ name: `p${i}`, port: 2000 + i })) }),
  badEnv: (draft, n) =>
    (draft.base.env = times(n, (i) => ({ name: `V${i}`, valueFrom: { fieldRef: { fieldPath: `metadata.x${i}` } } }))),
  badVolumes: (draft, n) => (draft.base.volumes = times(n, (i) => ({ name: `V ${i}`, hostPath: { path: '../x' } }))),
  discrete: (draft, n) => (draft.base.ordinals = { discrete: times(n, (i) => 2 * i) }),
  templateOrdinals: (draft, n) => {
    templates((i) => ({ ordinals: { ranges: [{ start: i, end: i + 5000 }] } }))(draft, n);
    draft.base.flatInstanceOrdinal = true;
  },
  templateVersions: templates((i) => ({ serviceVersion: `9.0.${i}` })),
  templateDefinitions: templates((i) => ({ compDef: `absent-${i}` })),
  templateClaims: templates((i) => ({ volumeClaimTemplates: [claim('data', `${i + 1}Gi`)] })),
  shardIDs: (draft, n) => (draft.shardTemplates = [{ name: 's', shards: n, shardIDs: times(n, (i) => `i${i}`) }]),
  tolerations: (draft, n) => (policy(draft).tolerations = times(n, (i) => ({ key: `k${i}`, operator: 'Exists' }))),
  badTolerations: (draft, n) => (policy(draft).tolerations = times(n, (i) => ({ key: `k${i}`, operator: 'Exist' }))),
  nodeTerms: (draft, n) =>
    nodeTerms(
      draft,
      times(n, (i) => ({ matchExpressions: [{ key: HOSTNAME, operator: 'In', values: [`node-${i}`] }] })),
    ),
  nodeValues: (draft, n) =>
    nodeTerms(draft, [{ matchExpressions: [{ key: HOSTNAME, operator: 'NotIn', values: times(n, (i) => `n${i}`) }] }]),
  apart: (draft, n) => (affinity(draft).podAntiAffinity = { [REQUIRED]: times(n, (i) => distinctTerm(HOSTNAME, i)) }),
  apartByName: (draft, n) =>
    (affinity(draft).podAntiAffinity = {
      [REQUIRED]: times(n, (i) => term(keyOf(i), own(), { mismatchLabelKeys: [POD_NAME] })),
    }),
  together: (draft, n) => (affinity(draft).podAffinity = { [REQUIRED]: times(n, (i) => distinctTerm(ZONE, i)) }),
  spread: (draft, n) =>
    (policy(draft).topologySpreadConstraints = times(n, (i) => ({
      ...distinctTerm(keyOf(i), i),
      maxSkew: 1,
      whenUnsatisfiable: 'DoNotSchedule',
    }))),
  spreadKeys: (draft, n) =>
    (policy(draft).topologySpreadConstraints = times(n, (i) => ({
      ...distinctTerm(`example.com/key-${i}`, i),
      maxSkew: 1,
      whenUnsatisfiable: 'DoNotSchedule',
    }))),
};

/** The Cluster with these lists at these lengths, such as `{ templates: 500, apart: 32 }`. */
export function shapeOf(lengths, fields = {}, metadata = {}) {
  const draft = { base: component({ replicas: 3, ...fields }), spec: {} };
  for (const [list, n] of Object.entries(lengths)) LISTS[list](draft, n);
  const { base, spec, shardTemplates, copies = { n: 1, vary: () => ({}) } } = draft;
  base.replicas = Math.max(base.replicas, base.instances?.length ?? 0);
  const all = times(copies.n, (i) => ({ ...base, name: `main${i || ''}`, ...copies.vary(i) }));
  if (!draft.shards && !shardTemplates) return cluster({ ...spec, componentSpecs: all }, metadata);
  const shards = Math.max(draft.shards ?? 0, shardTemplates?.length ?? 0);
  return cluster(
    { ...spec, shardings: all.map((template) => ({ name: template.name, shards, template, shardTemplates })) },
    metadata,
  );
}

// The limits themselves, where the cost is highest, and some lengths between and beyond them.
const LENGTHS = [8, 16, 16, 32, 32, 64, 128, 256, 256, 512, 1024, 2048, 16_000];
const MOST_WRITTEN_ENTRIES = 150_000;

/** Two lists for a seed, and sometimes a third, short enough together that an API server could take the manifest. */
export function lengthsOf(seed) {
  const { pick, shuffled, chance } = seeded(seed);
  const lists = shuffled(Object.keys(LISTS)).slice(0, chance(0.3) ? 3 : 2);
  for (;;) {
    const lengths = lists.map(() => pick(LENGTHS));
    if (lengths.reduce((a, b) => a * b) <= MOST_WRITTEN_ENTRIES)
      return keyed(lists.length, (i) => [lists[i], lengths[i]]);
  }
}

/** Nodes in three zones that differ a little, as real ones do. */
export const unequalNodes = (count) =>
  withNodes(
    times(count, (i) => {
      const labels = keyed(16, (k) => [keyOf(k), k === 0 ? `node-${i}` : `domain-${i % (k + 2)}`]);
      return node(`node-${i}`, { labels, allocatable: { cpu: `${16_000 + (i % 12) * 10}m` } });
    }),
  );
