import fc from 'fast-check';
import t from 'tap';
import { MAX_BODY_BYTES, MAX_COLLECTIONS, MAX_NESTING } from '#src/server/admission/request-body.js';
import { injectedApp } from '../support/injected-app.js';
import { REVIEWS, SURROUNDINGS } from '../support/rich-reviews.js';
import {
  claim,
  cluster,
  clusterOf,
  component,
  componentDefinition,
  definition,
  opsRequest,
  platform,
  sized,
} from '../support/objects.js';
import { reviewOf } from '../support/webhook.js';

const sound = reviewOf(clusterOf());
const withRequest = (fields) => ({ ...sound, request: { ...sound.request, ...fields } });
const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));

t.test('what is not a review is refused with its cause', async (t) => {
  const { post, app, logs } = injectedApp();
  const rows = [
    ['', 400, 'the body is empty'],
    ['{"request":', 400, 'not valid JSON'],
    ['null', 400, 'it must be object'],
    [{ ...sound, apiVersion: 'admission.k8s.io/v1beta1' }, 400, 'apiVersion must be admission.k8s.io/v1'],
    [{ ...sound, request: undefined }, 400, "required property 'request'"],
    [withRequest({ uid: 7 }), 400, 'request.uid must be string'],
    [withRequest({ operation: 'PATCH' }), 400, 'request.operation must be CREATE or UPDATE or'],
    [withRequest({ object: null }), 400, 'request.object is needed for CREATE'],
    [withRequest({ operation: 'UPDATE' }), 400, 'request.oldObject is needed for UPDATE'],
    [withRequest({ object: opsRequest({}) }), 400, 'does not have the apiVersion and kind of request.kind'],
    [withRequest({ extra: nested(MAX_NESTING - 1) }), 400, `nested more than ${MAX_NESTING} levels`],
    ['['.repeat(1_000_000), 400, `nested more than ${MAX_NESTING} levels`],
    [`[${'{},'.repeat(MAX_COLLECTIONS)}0]`, 400, `more than ${MAX_COLLECTIONS} lists and mappings`],
    [' '.repeat(MAX_BODY_BYTES + 1), 413, 'larger than 7 MiB'],
    [sound, 415, 'must be application/json', { type: 'text/plain' }],
  ];
  for (const [body, code, message, options] of rows) {
    const reply = await post(body, options);
    t.match([reply.statusCode, reply.json(), logs.at(-1)], [code, { code, message }, { cause: message }], message);
  }
  t.match((await app.inject('/validate')).json(), { code: 404, message: 'POST /validate' });
});

t.test('a review just within the limits is judged', async (t) => {
  const { review } = injectedApp();
  const large = (memory) => clusterOf({ resources: sized(memory) }, { annotations: { note: '[{"\\'.repeat(500_000) } });
  t.match(await review(large('512m'), { old: large('2Gi'), extra: nested(MAX_NESTING - 2) }), { allowed: false });
});

t.test('absurd sizes and patterns are decided, not computed', async (t) => {
  const pathological = '^(a+)+$';
  const topologies = [{ name: 'one', default: true, components: [{ name: 'main', compDef: pathological }] }];
  const bait = componentDefinition(`${'a'.repeat(60)}-1`);
  const { review } = injectedApp({
    objects: [...platform(), bait, definition('ClusterDefinition', 'odd', { topologies })],
  });
  const huge = 2147483647;
  const rows = [
    [clusterOf({ replicas: huge }), 'manifest/limits'],
    [
      cluster({ shardings: [{ name: 'shard', shards: huge, template: component({ replicas: huge }) }] }),
      'manifest/limits',
    ],
    [cluster({ componentSpecs: Array.from({ length: 5000 }, (_, i) => ({ name: `c${i}` })) }), 'manifest/limits'],
    [clusterOf({ resources: sized('1e999999999', '1e999999999') }), 'scheduling/'],
    [clusterOf({ resources: sized('1e-999999999') }), 'memory/unit'],
    [clusterOf({ componentDef: pathological }), 'definition/'],
    [cluster({ clusterDef: 'odd', componentSpecs: [component({ componentDef: undefined })] }), 'definition/'],
  ];
  for (const [object, rule] of rows) t.match(await review(object), { allowed: false, status: { message: `[${rule}` } });
  const vast = await review(clusterOf({ volumeClaimTemplates: [claim('data', '9'.repeat(100_000))] }));
  t.not(vast.auditAnnotations.decision, 'degraded');
});

function pathsOf(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [[key], ...pathsOf(child).map((path) => [key, ...path])]);
}

/** Values of the right type reach the rules; those of the wrong type mostly stop at the shapes. */
const AWKWARD = {
  string: [
    '',
    ' ',
    '0',
    '-1',
    '1e999999',
    '__proto__',
    'constructor',
    '(',
    '^(a*)*$',
    'a\nb\0',
    '\ud800',
    'x'.repeat(300),
  ],
  number: [0, -1, 2, 3, 1.5, 2147483647, -2147483648, 1e308],
  object: [undefined, null],
  boolean: [true, false],
};

const edit = fc.record({
  place: fc.noBias(fc.nat()),
  pick: fc.noBias(fc.nat()),
  how: fc.constantFrom('awkward', 'awkward', 'awkward', 'remove', 'repeat', 'anything'),
  anything: fc.jsonValue({ maxDepth: 2 }),
});

function mutate(root, edits) {
  for (const { place, pick, how, anything } of edits) {
    const paths = pathsOf(root);
    if (paths.length === 0) return;
    const path = paths[place % paths.length];
    const parent = path.slice(0, -1).reduce((value, key) => value[key], root);
    const key = path.at(-1);
    const choices = AWKWARD[typeof parent[key]] ?? AWKWARD.object;
    if (how === 'repeat' && Array.isArray(parent)) parent.push(structuredClone(parent[key]));
    else if (how === 'anything') parent[key] = structuredClone(anything);
    else parent[key] = how === 'remove' ? undefined : choices[pick % choices.length];
  }
}

/** Throws unless the reply is a 4xx, or a review that an API server would accept and in which nothing threw. */
async function expectSoundReply({ post, logs }, body) {
  const reply = await post(body);
  const { apiVersion, kind, response, message } = reply.json();
  const log = logs.pop();
  if (reply.statusCode >= 400 && reply.statusCode < 500 && message) return;
  const isSound =
    reply.statusCode === 200 &&
    `${apiVersion} ${kind}` === 'admission.k8s.io/v1 AdmissionReview' &&
    response.uid === body.request.uid &&
    (response.allowed === true || (response.status.code === 403 && response.status.message !== '')) &&
    (response.warnings ?? []).every((line) => !/\p{Cc}/u.test(line)) &&
    log.level < 50;
  if (!isSound) throw new Error(`${JSON.stringify(body)}\ngot ${reply.body}\nand logged ${JSON.stringify(log)}`);
}

const app = injectedApp({ objects: SURROUNDINGS });
const mutations = fc.tuple(fc.constantFrom(...REVIEWS), fc.array(edit, { minLength: 1, maxLength: 4 }));
const holds = (t, arbitrary, numRuns, bodyOf) => {
  const property = fc.asyncProperty(arbitrary, (value) => expectSoundReply(app, bodyOf(value)));
  return t.resolves(fc.assert(property, { seed: 20, numRuns, includeErrorInReport: true }));
};

t.test('the reviews that are mutated are valid, so that the mutations reach the rules', async (t) => {
  for (const review of REVIEWS) {
    const { auditAnnotations } = (await app.post(review)).json().response;
    t.notMatch(JSON.stringify(auditAnnotations), /manifest\/schema|degraded|ignored|"reason"/, review.request.uid);
  }
});

t.test('any bytes or JSON get a 4xx', (t) => {
  const bodies = fc.oneof(fc.uint8Array().map(Buffer.from), fc.json());
  return holds(t, bodies, 200, (body) => body);
});

t.test('a mutated envelope gets a 4xx or a well-formed reply', (t) =>
  holds(t, mutations, 200, ([{ request, ...envelope }, edits]) => {
    const { object, oldObject, ...fields } = request;
    const body = structuredClone({ ...envelope, request: fields });
    mutate(body, edits);
    if (body.request?.constructor === Object) Object.assign(body.request, { object, oldObject });
    return body;
  }),
);

t.test('no mutation of a Cluster or an OpsRequest makes a rule throw', (t) =>
  holds(t, mutations, 600, ([review, edits]) => {
    const body = JSON.parse(JSON.stringify(review));
    mutate([body.request.object, body.request.oldObject].filter(Boolean), edits);
    return body;
  }),
);
