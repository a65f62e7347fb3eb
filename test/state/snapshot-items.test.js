import t from 'tap';
import { readObject } from '#src/state/read-object.js';
import { snapshotItem } from '#src/state/snapshot/snapshot-items.js';
import { crd } from '../support/crds.js';
import { verdictOf } from '../support/judging.js';
import { clusterOf, componentDefinition, operator } from '../support/objects.js';

const HASH = /^sha256:[0-9a-f]{16}$/;
const EXTRA_ENV = 'kubeblocks.io/extra-env';

const itemOf = (object) =>
  JSON.parse(JSON.stringify(snapshotItem(object.kind, readObject(object.kind, object).value, new Set(['HEAP']))));
const envOf = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));

t.test("a Cluster's env values are hashed, unless a rule reads them", async (t) => {
  const env = envOf({ A: 'same', B: 'same', HEAP: '-Xmx1g', EMPTY: '' });
  const [a, b, heap, empty] = itemOf(clusterOf({ env })).spec.componentSpecs[0].env.map(({ value }) => value);
  t.match(a, HASH);
  t.not(a, b);
  t.same([heap, empty], ['-Xmx1g', '']);
});

t.test('among JVM options that a rule reads, properties named like secrets are hashed', async (t) => {
  const kept = (HEAP) => itemOf(clusterOf({ env: envOf({ HEAP }) })).spec.componentSpecs[0].env[0].value;
  t.match(
    kept('-Xmx1g -Djavax.net.ssl.keyStorePassword="open sesame" -Dfile.encoding=UTF-8'),
    /^-Xmx1g -Djavax.net.ssl.keyStorePassword=sha256:\w{16} -Dfile.encoding=UTF-8$/,
  );
  t.match(kept('"-Dssl.password=a b" -Xmx4g "-Dfoo=y"'), /^"-Dssl.password=sha256:\w{16}" -Xmx4g "-Dfoo=y"$/);
  t.match(kept('-Dapi.TOKEN=sesame -Xms1g'), /^-Dapi.TOKEN=sha256:\w{16} -Xms1g$/);
});

t.test('a manifest with hashed properties is no change to its own snapshot', async (t) => {
  const env = envOf({ ES_JAVA_OPTS: '-Xms2g -Djavax.net.ssl.keyStore=/a.jks "-Dssl.password=a b"' });
  const manifest = clusterOf({ env });
  const old = snapshotItem('Cluster', readObject('Cluster', manifest).value, new Set(['ES_JAVA_OPTS']));
  t.match(old.spec.componentSpecs[0].env[0].value, /^-Xms2g .*sha256/);
  t.equal(verdictOf(manifest, { old }).passedOver, 'nothing in the plan changes');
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
