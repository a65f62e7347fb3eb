import t from 'tap';
import { namespaced, on } from '../../support/databases.js';
import { table } from '../../support/judging.js';
import { cluster, clusterOf, component, componentDefinition, platform, V1, V1ALPHA1 } from '../../support/objects.js';

const declaring = (declaration, password, apiVersion) =>
  componentDefinition(
    undefined,
    {
      serviceRefDeclarations: [{ name: 'metadb', ...declaration }],
      vars: [{ name: 'PASSWORD', valueFrom: { serviceRefVarRef: { name: 'metadb', password } } }],
    },
    apiVersion,
  );
const referring = (ref) => clusterOf({ serviceRefs: [{ name: 'metadb', ...ref }] });
const selecting = (selector, ref) => referring({ clusterServiceSelector: { cluster: 'meta', ...selector }, ...ref });

table(t, 'reference/service-ref', [
  {
    title: 'a required reference is missing',
    manifest: clusterOf(),
    objects: on(declaring()),
    deny: /serviceRefs: .*add an entry named "metadb"/,
  },
  {
    title: 'or misspelt',
    manifest: referring({ name: 'meta-db' }),
    objects: on(declaring()),
    deny: /\[0\].name: .*rename the entry "meta-db"/,
  },
  { title: 'an optional one', manifest: clusterOf(), objects: on(declaring({ optional: true })) },
  { title: 'one that is given', manifest: selecting(), objects: on(declaring()) },
  {
    title: '0.8 does not enforce it',
    manifest: clusterOf({ componentDef: 'redis-7-1.0.2' }, { apiVersion: V1ALPHA1 }),
    objects: [...platform('0.8.4'), declaring({}, undefined, V1ALPHA1)],
  },
  {
    title: 'a required credential is missing',
    manifest: selecting(),
    objects: on(declaring({}, 'Required')),
    deny: /names no credential/,
  },
  { title: 'an optional credential', manifest: selecting(), objects: on(declaring({}, 'Optional')) },
  {
    title: 'a credential that is given',
    manifest: selecting({ credential: { component: 'main', name: 'root' } }),
    objects: on(declaring({}, 'Required')),
  },
  {
    title: 'a descriptor brings its own',
    manifest: referring({ serviceDescriptor: 'rds' }),
    objects: on(declaring({}, 'Required')),
  },
]);

const meta = (metadata) => clusterOf({}, { name: 'meta', ...metadata });
const rds = namespaced('ServiceDescriptor', 'rds', {}, { apiVersion: V1 });

table(t, 'reference/service-target', [
  {
    title: 'a Cluster that exists',
    manifest: selecting({ service: { component: 'main' } }),
    objects: on(declaring(), meta()),
  },
  {
    title: 'a misspelt one',
    manifest: selecting({ cluster: 'metta' }),
    objects: on(declaring(), meta()),
    warn: /Selector.cluster: .*default\/metta.* name "meta" instead/,
  },
  {
    title: 'one in another namespace',
    manifest: selecting({}, { namespace: 'shop' }),
    objects: on(declaring(), meta({ namespace: 'shop' })),
  },
  {
    title: 'whose other Clusters are not named',
    manifest: selecting({ cluster: 'metta' }, { namespace: 'shop' }),
    objects: on(declaring(), meta({ namespace: 'shop' })),
    warn: /Fix: correct the name/,
  },
  { title: 'the Cluster itself', manifest: selecting({ cluster: 'db' }), objects: on(declaring()) },
  {
    title: 'a component that it lacks',
    manifest: selecting({ service: { component: 'mysql' } }),
    objects: on(declaring(), meta()),
    warn: /service.component: .* name "main"/,
  },
  {
    title: 'the older field',
    manifest: referring({ cluster: 'meta' }),
    objects: on(declaring()),
    warn: /serviceRefs\[0\].cluster: /,
  },
  {
    title: 'a descriptor that exists',
    manifest: referring({ serviceDescriptor: 'rds' }),
    objects: on(declaring(), rds),
  },
  {
    title: 'one that does not',
    manifest: referring({ serviceDescriptor: 'rds' }),
    objects: on(declaring()),
    warn: /ServiceDescriptor default\/rds/,
  },
  { title: 'a reference that nothing declares', manifest: selecting() },
  {
    title: 'unknown Clusters',
    manifest: selecting(),
    objects: on(declaring()),
    knowledge: { Cluster: 'unknown' },
    skipped: /no Cluster/,
  },
]);

const account = (serviceAccountName, metadata) => clusterOf({ serviceAccountName }, metadata);

table(t, 'reference/service-account', [
  {
    title: 'missing on 1.0',
    manifest: account('kb-db'),
    warn: /serviceAccountName: .*"kb-db" does not exist.* remove serviceAccountName/,
  },
  { title: 'present', manifest: account('kb-db'), objects: on(namespaced('ServiceAccount', 'kb-db')) },
  {
    title: 'present elsewhere',
    manifest: account('kb-db'),
    objects: on(namespaced('ServiceAccount', 'kb-db', {}, { namespace: 'shop' })),
    warn: /kb-db/,
  },
  { title: 'none named', manifest: account('') },
  { title: "the namespace's own", manifest: account('default') },
  { title: '0.9 creates it', manifest: account('kb-db', { apiVersion: V1ALPHA1 }), objects: platform('0.9.5') },
  {
    title: 'unless it manages no accounts',
    manifest: account('kb-db', { apiVersion: V1ALPHA1 }),
    objects: platform('0.9.5', { env: { ENABLE_RBAC_MANAGER: 'false' } }),
    warn: /set to create none/,
  },
  {
    title: 'forbidden accounts',
    manifest: account('kb-db'),
    knowledge: { ServiceAccount: 'forbidden' },
    skipped: /may not list/,
  },
]);

const sandboxed = (runtimeClassName) =>
  cluster({ runtimeClassName, componentSpecs: [component(), component({ name: 'other' })] });
const gvisor = { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: 'gvisor' } };

table(t, 'reference/runtime-class', [
  { title: 'one that exists', manifest: sandboxed('gvisor'), objects: on(gvisor) },
  {
    title: 'a misspelt one',
    manifest: sandboxed('gviser'),
    objects: on(gvisor),
    deny: /^spec.runtimeClassName: .* to "gvisor"/,
  },
  {
    title: 'stale classes',
    manifest: sandboxed('gvisor'),
    knowledge: { RuntimeClass: 'stale' },
    skipped: /out of date/,
  },
]);

const onPort = (nodePort, fields) => ({ type: 'NodePort', ports: [{ port: 80, nodePort }], ...fields });
const exposed = (...specs) =>
  cluster({
    componentSpecs: [component()],
    services: specs.map((spec, i) => ({ name: `out${i}`, serviceName: `out${i}`, spec })),
  });
const holder = (name, metadata) => namespaced('Service', name, { spec: onPort(30080) }, metadata);
const OWN = { 'app.kubernetes.io/instance': 'db', 'app.kubernetes.io/managed-by': 'kubeblocks' };

table(t, 'reference/node-port', [
  {
    title: 'taken here',
    manifest: exposed(onPort(30080)),
    objects: on(holder('web')),
    warn: /ports\[0\].nodePort: .*the Service "web"/,
  },
  {
    title: 'taken by a namesake elsewhere',
    manifest: exposed(onPort(30080)),
    objects: on(holder('db-out0', { namespace: 'shop', labels: OWN })),
    warn: /by a Service in another namespace/,
  },
  { title: 'free', manifest: exposed(onPort(30081)), objects: on(holder('web')) },
  { title: 'left to Kubernetes', manifest: exposed(onPort()), objects: on(holder('web')) },
  {
    title: 'held by its own Service',
    manifest: exposed(onPort(30080)),
    old: clusterOf(),
    objects: on(holder('db-out0')),
  },
  {
    title: 'or by one that it is renaming',
    manifest: exposed(onPort(30080)),
    old: clusterOf(),
    objects: on(holder('db-old', { labels: OWN })),
  },
  {
    title: 'asked for twice',
    manifest: exposed(onPort(30080), onPort(30080)),
    warn: /services\[1\].*another Service of this Cluster/,
  },
  {
    title: 'for TCP and UDP',
    manifest: exposed({
      type: 'NodePort',
      ports: ['TCP', 'UDP'].map((protocol) => ({ port: 53, protocol, nodePort: 30053 })),
    }),
  },
  {
    title: 'stale Services',
    manifest: exposed(onPort(30080)),
    objects: on(holder('web')),
    knowledge: { Service: 'stale' },
    skipped: /out of date/,
  },
]);

table(t, 'reference', [
  {
    title: 'a required reference that names nothing',
    manifest: referring({}),
    objects: on(declaring({})),
    warn: /names no Cluster and no ServiceDescriptor/,
  },
  { title: 'an optional one may', manifest: referring({}), objects: on(declaring({ optional: true })) },
]);
