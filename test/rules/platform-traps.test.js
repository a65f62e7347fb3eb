// Faults that depend on the namespace, on other Clusters, or on one release.
import t from 'tap';
import { table } from '../support/judging.js';
import { cluster, clusterOf, component, componentDefinition, opsRequest, platform, sized } from '../support/objects.js';

const engine = { name: 'engine', image: 'engine' };
const defined = (spec, version) => [...platform(version), componentDefinition('redis-7-1.0.2', spec)];

const enforcing = (level, runtime) => [
  ...defined({ runtime: { containers: [engine], ...runtime } }),
  {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'default', labels: { 'pod-security.kubernetes.io/enforce': level } },
  },
];
const volumes = [{ name: 'zone', hostPath: { path: '/etc/localtime' } }];
table(t, 'definition/pod-security', [
  { title: 'a plain pod meets baseline', manifest: clusterOf(), objects: enforcing('baseline') },
  {
    title: 'but not restricted',
    manifest: clusterOf(),
    objects: enforcing('restricted'),
    warn: /runAsNonRoot != true.*level is baseline/,
  },
  {
    title: "the definition's volume",
    manifest: clusterOf(),
    objects: enforcing('baseline', { volumes }),
    warn: /for: hostPath volumes\..*level is privileged/,
  },
  { title: "the Cluster's volume", manifest: clusterOf({ volumes }), objects: enforcing('baseline'), warn: /hostPath/ },
  {
    title: "the host's processes",
    manifest: clusterOf(),
    objects: enforcing('baseline', { hostPID: true }),
    warn: /host namespaces/,
  },
  { title: 'privileged takes all', manifest: clusterOf(), objects: enforcing('privileged', { volumes }) },
  { title: 'no level', manifest: clusterOf(), objects: enforcing(undefined, { volumes }) },
  { title: 'no pods', manifest: clusterOf({ replicas: 0 }), objects: enforcing('restricted') },
]);

const onHost = (ports = ['client']) => ({
  exporter: { containerName: 'exporter' },
  hostNetwork: { containerPorts: ['engine', 'exporter'].map((container) => ({ container, ports })) },
  runtime: {
    containers: [
      { ...engine, ports: [{ name: 'client', containerPort: 6379 }] },
      { name: 'exporter', image: 'exporter', ports: [{ name: 'metrics', containerPort: 9121 }] },
    ],
  },
});
const annotations = { 'kubeblocks.io/host-network': 'main,twin' };
const hosted = (fields, metadata) => clusterOf(fields, { annotations, ...metadata });
const first = (metadata, fields) => hosted(fields, { name: 'first', status: { phase: 'Running' }, ...metadata });
const beside = (other, spec = onHost()) => [...defined(spec), other];
table(t, 'reference/host-port', [
  {
    title: 'held',
    manifest: hosted(),
    objects: beside(first()),
    warn: /port 9121.*the Cluster first has it.*disableExporter/,
  },
  {
    title: 'held elsewhere',
    manifest: hosted(),
    objects: beside(first({ namespace: 'shop' })),
    warn: /^(?!.*(shop|first)).*another namespace/,
  },
  {
    title: 'twice in one Cluster',
    manifest: cluster({ componentSpecs: [component(), component({ name: 'twin' })] }, { annotations }),
    objects: defined(onHost()),
    warn: /"main" has it. "twin" would/,
  },
  { title: 'the first to ask', manifest: hosted(), objects: defined(onHost()) },
  { title: 'all ports are renumbered', manifest: hosted(), objects: beside(first(), onHost(['client', 'metrics'])) },
  { title: 'no exporter', manifest: hosted({ disableExporter: true }), objects: beside(first()) },
  { title: 'the other has no exporter', manifest: hosted(), objects: beside(first({}, { disableExporter: true })) },
  { title: "the other is on the pods' network", manifest: hosted(), objects: beside(first({ annotations: {} })) },
  { title: "this is on the pods' network", manifest: clusterOf(), objects: beside(first()) },
  {
    title: 'the other is the one that waits',
    manifest: hosted({ replicas: 2 }),
    old: hosted(),
    objects: beside(first({ status: { phase: 'Creating' } })),
  },
]);

const issued = (secretRef, tls = true) =>
  clusterOf({ tls, issuer: { name: 'UserProvided', secretRef: { name: 'cert', ...secretRef } } });
const withTls = (version) => defined({ tls: { volumeName: 'tls' } }, version);
table(t, 'manifest/tls-namespace', [
  ...['1.0.0', '1.0.1'].map((version) => ({
    title: version,
    manifest: issued(),
    objects: withTls(version),
    deny: /secretRef.namespace: .*set namespace to default/,
  })),
  ...['0.9.5', '1.0.2'].map((version) => ({ title: version, manifest: issued(), objects: withTls(version) })),
  { title: 'given', manifest: issued({ namespace: 'default' }), objects: withTls('1.0.1') },
  { title: 'TLS is off', manifest: issued({}, false), objects: withTls('1.0.1') },
]);

const gated = (version, value = 'true') => platform(version, { env: { IN_PLACE_POD_VERTICAL_SCALING: value } });
const resize = {
  manifest: clusterOf({ resources: sized('4Gi') }),
  old: clusterOf(),
  objects: gated('1.0.0'),
  kubernetesVersion: 'v1.32.1-eks-5d632ec',
};
table(t, 'version/in-place-resize', [
  { title: '1.0.0', ...resize, warn: /limits.memory: KubeBlocks 1.0.0 .* Kubernetes 1.32 refuses.*upgraded to 1.0.1/ },
  { title: '0.9.4', ...resize, objects: gated('0.9.4'), warn: /upgraded to 0.9.5/ },
  ...['0.9.5', '1.0.1'].map((version) => ({ title: version, ...resize, objects: gated(version) })),
  {
    title: 'by request',
    ...resize,
    manifest: opsRequest({
      type: 'VerticalScaling',
      verticalScaling: [{ componentName: 'main', ...sized('2Gi', '2') }],
    }),
    old: undefined,
    objects: [...gated('1.0.0'), clusterOf()],
    warn: /^spec.verticalScaling\[0\].limits.cpu/,
  },
  { title: 'the gate is off', ...resize, objects: gated('1.0.0', 'false') },
  { title: 'an older Kubernetes', ...resize, kubernetesVersion: 'v1.31.9' },
  { title: 'an unknown Kubernetes', ...resize, kubernetesVersion: undefined, skipped: /version/ },
  {
    title: 'the same size in other words',
    ...resize,
    manifest: clusterOf({ replicas: 2, resources: sized('2048Mi', '1000m') }),
  },
]);

const passing = (mode) =>
  clusterOf(
    { configs: [{ name: 'conf', variables: { mode } }] },
    { annotations: { 'kubeblocks.io/extra-env': '{"mode":"single"}' } },
  );
table(t, 'version/extra-env', [
  { title: 'configs pass the same value', manifest: passing('single') },
  { title: 'configs pass another', manifest: passing('multi'), warn: /does not set mode/ },
]);

const referring = (name) =>
  defined({ runtime: { containers: [{ ...engine, env: [{ name, value: '$(KB_CLUSTER_COMP_NAME)' }] }] } });
table(t, 'version/removed-variables', [
  { title: "only in a backup agent's setting", manifest: clusterOf(), objects: referring('PBM_MONGODB_REPLICA_SET') },
  { title: "in the engine's", manifest: clusterOf(), objects: referring('REPLICA_SET'), warn: /KB_CLUSTER_COMP_NAME/ },
]);
