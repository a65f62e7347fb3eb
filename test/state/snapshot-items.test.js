import t from 'tap';
import { parseHeap } from '#src/analysis/engines/jvm.js';
import { variablesRead } from '#src/config/engines.js';
import { readObject } from '#src/state/read-object.js';
import { snapshotItem } from '#src/state/snapshot/snapshot-items.js';
import { crd } from '../support/crds.js';
import { verdictOf } from '../support/judging.js';
import { clusterOf, componentDefinition, operator } from '../support/objects.js';

const HASH = /^sha256:[0-9a-f]{16}$/;
const EXTRA_ENV = 'kubeblocks.io/extra-env';

const KEPT = variablesRead({ acme: { heap: { variables: ['HEAP', 'ES_JAVA_OPTS'] } } });

const itemOf = (object) =>
  JSON.parse(JSON.stringify(snapshotItem(object.kind, readObject(object.kind, object).value, KEPT)));
const envOf = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));

t.test("a Cluster's env values are hashed, unless a rule reads them", async (t) => {
  const env = envOf({ A: 'same', B: 'same', HEAP: '-Xmx1g', EMPTY: '' });
  const [a, b, heap, empty] = itemOf(clusterOf({ env })).spec.componentSpecs[0].env.map(({ value }) => value);
  t.match(a, HASH);
  t.not(a, b);
  t.same([heap, empty], ['-Xmx1g', '']);
});

t.test("of JVM options, only the heap's stay readable, and they give the same heap", async (t) => {
  const kept = (values) => itemOf(clusterOf({ env: envOf(values) })).spec.componentSpecs[0].env[0].value;
  for (const [options, expected] of [
    ['-javaagent:a.jar=api_key=sesame -Xmx1g', '-Xmx1g HASH'],
    ['-Xms1g -Dx.auth=sesame -XX:+AlwaysPreTouch', '-Xms1g -XX:+AlwaysPreTouch HASH'],
    ['-Durl=jdbc:mysql://root:sesame@db/x -XX:MaxRAMPercentage=62.5', '-XX:MaxRAMPercentage=62.5 HASH'],
    ['"-Dssl.password=open sesame" -XX:MaxHeapSize=4G -XX:OnError=sesame', '-XX:MaxHeapSize=4G HASH'],
    ['-Xmx1g -Xmx2g,sesame', '-Xmx1g -Xmx HASH'],
    ['-Xmx1g -Dpin=a$(sesame)', '-Xmx1g $(...) HASH'],
    ['sesame', 'HASH'],
    [' -Xms1g  -Xmx1g\n', ' -Xms1g  -Xmx1g\n'],
  ]) {
    t.equal(kept({ HEAP: options }).replace(/sha256:\w{16}$/, 'HASH'), expected);
    t.same(parseHeap(kept({ HEAP: options }), 2 ** 32), parseHeap(options, 2 ** 32));
  }
  t.equal(kept({ TENANT_MEMORY: '2G' }), '2G', 'another variable that a rule reads stays whole');
});

t.test('a manifest with hashed JVM options is no change to its own snapshot', async (t) => {
  const env = envOf({ ES_JAVA_OPTS: '-Xms2g -Djavax.net.ssl.keyStore=/a.jks "-Dssl.password=a b"' });
  const manifest = clusterOf({ env });
  const old = snapshotItem('Cluster', readObject('Cluster', manifest).value, KEPT);
  t.match(old.spec.componentSpecs[0].env[0].value, /^-Xms2g .*sha256/);
  t.equal(verdictOf(manifest, { old }).passedOver, 'nothing in the plan changes');
  const inRevision1 =
    '-Xms2g -Djavax.net.ssl.keyStore=sha256:0123456789abcdef "-Dssl.password=sha256:0123456789abcdef"';
  t.ok(verdictOf(manifest, { old: clusterOf({ env: envOf({ ES_JAVA_OPTS: inRevision1 }) }) }).passedOver);
  t.notOk(verdictOf(clusterOf({ env: envOf({ ES_JAVA_OPTS: env[0].value.replace('2g', '3g') }) }), { old }).passedOver);
});

t.test('extra-env keeps its keys, and stays valid or invalid', async (t) => {
  const kept = (text) => itemOf(clusterOf({}, { annotations: { [EXTRA_ENV]: text } })).metadata.annotations[EXTRA_ENV];
  t.match(JSON.parse(kept('{"A": "secret", "HEAP": "-Xmx1g", "B": null}')), { A: HASH, HEAP: '-Xmx1g', B: null });
  t.match(JSON.parse(kept('{"PIN": 1234, "HEAP": {"a": "secret"}}')), { PIN: [HASH], HEAP: [HASH] });
  t.match(JSON.parse(kept('"secret"')), [HASH]);
  t.match(kept('{A: secret}'), HASH);
  t.same(['', 'null', '{}'].map(kept), ['', 'null', '{}']);
});

t.test("a definition's value keeps its references to the operator's variables", async (t) => {
  const env = envOf({ URL: 'user:secret@$(KB_POD_IP):$(PORT)/$(KB_POD_NAME)' });
  const item = itemOf(componentDefinition('kafka', { runtime: { containers: [{ name: 'kafka', env }] } }));
  t.match(item.spec.runtime.containers[0].env[0].value, /^sha256:\w{16} \$\(KB_POD_IP\) \$\(KB_POD_NAME\)$/);
});

t.test("of the operator's settings, only those that kbguard reads are kept", async (t) => {
  const [, settings] = operator('1.0.2', { settings: { DEFAULT_STORAGE_CLASS: 'fast', REGISTRY_PASSWORD: 'secret' } });
  t.same(itemOf(settings).data, { 'config.yaml': '{"DEFAULT_STORAGE_CLASS":"fast"}' });
  t.same(itemOf({ ...settings, data: { 'config.yaml': 'a: [secret' } }), { metadata: settings.metadata });
});

t.test('a schema loses its descriptions, but not a property or a default of that name', async (t) => {
  const schemaWith = (note) => ({
    ...note,
    default: { description: 'a default' },
    properties: {
      description: { ...note, type: 'string' },
      properties: { ...note, additionalProperties: { ...note, anyOf: [{ ...note, items: { ...note } }] } },
    },
  });
  const definition = crd('Cluster', { versions: ['v1'] });
  definition.spec.versions[0].schema = { openAPIV3Schema: schemaWith({ description: 'prose' }) };
  t.same(itemOf(definition).spec.versions[0].schema.openAPIV3Schema, schemaWith({}));
});
