import t from 'tap';
import { formatPath } from '#src/kubernetes/objects/field-path.js';
import { applySchema } from '#src/documents/crd-schema.js';
import { CONTROL_PLANE, startControlPlane } from '../support/control-plane.js';
import { crd, installCrds } from '../support/crds.js';
import { cluster } from '../support/objects.js';
import { needing } from '../support/programs.js';

const text = { type: 'string' };
const object = (properties, more) => ({ type: 'object', properties, ...more });
const SCHEMA = object({
  spec: object(
    {
      terminationPolicy: { type: 'string', enum: ['Delete', 'WipeOut'] },
      replicas: { type: 'integer', minimum: 0, default: 1 },
      share: { type: 'number', maximum: 1, exclusiveMaximum: true },
      name: { type: 'string', maxLength: 5, pattern: String.raw`(?i)^[[:alpha:]]\pL*\z` },
      memory: {
        'x-kubernetes-int-or-string': true,
        anyOf: [{ type: 'integer' }, text],
        pattern: '^[0-9]+([KMGTPE]i|[numkMGTPE])?$',
      },
      at: { type: 'string', format: 'date-time' },
      note: { type: 'string', nullable: true, default: 'none' },
      backup: object({ enabled: { type: 'boolean', default: false } }, { default: {} }),
      labels: { type: 'object', additionalProperties: text },
      extra: object({ size: { type: 'integer' } }, { 'x-kubernetes-preserve-unknown-fields': true }),
      empty: { type: 'object' },
      zones: { type: 'array', items: text, minItems: 1, 'x-kubernetes-list-type': 'set' },
      ports: {
        type: 'array',
        items: object({ port: { type: 'integer' }, protocol: { ...text, default: 'TCP' } }, { required: ['port'] }),
        'x-kubernetes-list-type': 'map',
        'x-kubernetes-list-map-keys': ['port', 'protocol'],
      },
    },
    { required: ['terminationPolicy'] },
  ),
});

/** A spec, and its one problem if it has any. */
const CASES = [
  [{}],
  [{ replicas: null, name: null, note: null, labels: { a: null }, backup: null }],
  [{ name: 'Aé', memory: 5, at: '2026-01-31T08:00:00Z', share: 0.5 }],
  [{ memory: '2Gi', extra: { any: { thing: [1, null] } }, ports: [{ port: 1 }, { port: 1, protocol: 'UDP' }] }],
  [{ replica: 3 }, /^spec.replica is not a known field. Did you mean "replicas"\? rename it to replicas/],
  [{ terminationPolicy: undefined, terminationPolicys: 'Delete' }, /^spec.terminationPolicys is not a known field/],
  [{ empty: { a: 1 } }, /^spec.empty.a is not a known field/],
  [{ terminationPolicy: null }, /^spec.terminationPolicy is required/],
  [{ terminationPolicy: 'delete' }, /must be "Delete" or "WipeOut", but is "delete". write Delete/],
  [{ terminationPolicy: 1 }, /must be text, but is the number 1/],
  [{ replicas: '3' }, /must be a whole number, but is text. .* without quotes/],
  [{ replicas: -1 }, /must be at least 0, but is -1/],
  [{ share: 1 }, /^spec.share must be < 1/],
  [{ name: 'a1' }, /"a1" does not match the pattern/],
  [{ name: 'abcdef' }, /at most 5 characters, but has 6/],
  [{ memory: '2GB' }, /must be a quantity such as .*, but is "2GB"/],
  [{ memory: 0.5 }, /must be a whole number or text, but is the number 0.5. put the value in quotes/],
  [{ at: 'tomorrow' }, /must be a time such as/],
  [{ labels: { 'a.b/c': true } }, /^spec.labels\["a.b\/c"\] must be text/],
  [{ extra: { size: 'big' } }, /^spec.extra.size must be a whole number/],
  [{ zones: 'a' }, /must be a list/],
  [{ zones: [] }, /at least 1 entry/],
  [{ zones: [null] }, /^spec.zones\[0\] must be text, but is empty/],
  [{ zones: ['a', 'a'] }, /^spec.zones\[1\] repeats spec.zones\[0\]/],
  [{ ports: [{ port: 1 }, { port: 1, protocol: 'TCP' }] }, /^spec.ports\[1\] has the same port and protocol/],
].map(([spec, problem]) => ({ manifest: JSON.parse(JSON.stringify(cluster(spec))), problem }));
CASES.push({ manifest: cluster({}, { lables: { a: 'b' } }), problem: /^metadata.lables .* Did you mean "labels"/ });

t.test('reports each fault once', async (t) => {
  for (const { manifest, problem } of CASES) {
    const got = applySchema(SCHEMA, manifest)
      .problems.filter(({ cause }) => cause !== 'null')
      .map(({ path, message, fix }) => `${formatPath(path)} ${message} ${fix}`);
    t.match(
      { count: got.length, got },
      problem ? { count: 1, got: [problem] } : { count: 0 },
      JSON.stringify(manifest.spec),
    );
  }
});

t.test('applies defaults and drops nulls in a copy', async (t) => {
  const manifest = cluster({ replicas: null, name: null, note: null }, { status: { anything: 1 }, managedFields: [] });
  const before = structuredClone(manifest);
  const { object, problems } = applySchema(SCHEMA, manifest);
  t.strictSame(object.spec, { terminationPolicy: 'Delete', replicas: 1, note: null, backup: { enabled: false } });
  t.strictSame(
    [problems.map(({ cause, path }) => `${cause} ${formatPath(path)}`), manifest],
    [['null spec.name'], before],
  );
});

t.test('passes over a pattern that it cannot read', async (t) => {
  const schema = object({ spec: object({ terminationPolicy: { type: 'string', pattern: '(' } }) });
  t.same(applySchema(schema, cluster()).problems, []);
});

t.test('a real API server refuses and defaults the same', await needing(CONTROL_PLANE), async (t) => {
  const controlPlane = await startControlPlane();
  t.teardown(() => controlPlane.stop());
  const definition = crd('Cluster', { scope: 'Namespaced', versions: ['v1'] });
  definition.spec.versions[0].schema = { openAPIV3Schema: SCHEMA };
  await installCrds(controlPlane, [definition]);
  const path = '/apis/apps.kubeblocks.io/v1/namespaces/default/clusters?dryRun=All&fieldValidation=Strict';
  for (const { manifest, problem } of CASES) {
    const { status, body } = await controlPlane.call('POST', path, manifest);
    const title = JSON.stringify(manifest.spec);
    if (problem) t.match(String(status), /^4(00|22)$/, title);
    else t.strictSame(applySchema(SCHEMA, manifest).object.spec, body.spec, title);
  }

  const nulls = [{ name: null }, { replicas: null }, { note: null }, { zones: null }, { labels: { a: null } }];
  nulls.push({ backup: { enabled: null } }, { extra: { any: null } }, { extra: { size: null } }, { unknown: null });
  const manifests = [...nulls.map((spec) => cluster(spec)), cluster({}, { labels: null, annotations: { a: null } })];
  for (const input of manifests) {
    const { status } = await controlPlane.kubectl(['apply', '--server-side', '--dry-run=server', '-f', '-'], { input });
    const isNamed = applySchema(SCHEMA, input).problems.some(({ cause }) => cause === 'null');
    t.equal(isNamed, status !== 0, `server-side apply of ${JSON.stringify(input.spec)}`);
  }
});
