// A worker that stands in for an API server too large to run: paged lists, watches, and writes of passing pods.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { parentPort, workerData } from 'node:worker_threads';
import { pluralOf } from '../../support/api-objects.js';
import { fleet } from '../fixtures/fleet.js';
import { CREATED } from '../fixtures/nodes.js';

const { size, installed, cert, key } = workerData;
const PATH = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+)(?=\/))?\/([^/]+)(?:\/([^/]+))?/;
// Enough for a watch that is renewed to miss nothing.
const EVENTS_KEPT = 2000;
let version = 1;

function fieldsOf(value) {
  if (typeof value !== 'object') return {};
  const fields = {};
  if (Array.isArray(value)) {
    for (const item of value) {
      const id = item.name ? `{"name":"${item.name}"}` : item.type && `{"type":"${item.type}"}`;
      if (id) fields[`k:${id}`] = fieldsOf(item);
    }
  } else for (const name in value) if (value[name] !== undefined) fields[`f:${name}`] = fieldsOf(value[name]);
  return fields;
}

/** The object as JSON, with what an API server adds. */
function stored({ apiVersion, kind, metadata, status, ...rest }) {
  const entry = (manager, fields) => ({
    manager,
    operation: 'Update',
    apiVersion,
    time: CREATED,
    fieldsType: 'FieldsV1',
    fieldsV1: fieldsOf(fields),
  });
  // Container statuses and schemas are atomic, so their fields are not listed one by one.
  const managedFields = [
    entry('controller', { metadata, ...(kind !== 'CustomResourceDefinition' && rest) }),
    ...(status ? [entry('kubelet', { status: { ...status, containerStatuses: [] } })] : []),
  ];
  const added = { uid: randomUUID(), resourceVersion: String(version), creationTimestamp: CREATED, managedFields };
  return JSON.stringify({ apiVersion, kind, metadata: { ...added, ...metadata }, ...rest, status });
}

/** By plural. Each item is ready to send, after a comma, so that serving a list costs next to nothing. */
const collections = new Map();
for (const objects of [installed, fleet(size)]) {
  for (const object of objects) {
    const plural = pluralOf(object.kind);
    if (!collections.has(plural)) collections.set(plural, []);
    const { name, namespace } = object.metadata;
    collections.get(plural).push({ name, namespace, bytes: Buffer.from(`,${stored(object)}`) });
  }
}

function list(response, plural, namespace, query) {
  const [, name] = /^metadata\.name=(.*)/.exec(query.get('fieldSelector')) ?? [];
  let items = collections.get(plural) ?? [];
  if (namespace) items = items.filter((item) => item.namespace === namespace);
  if (name) items = items.filter((item) => item.name === name);
  const from = Number(query.get('continue'));
  const to = from + Number(query.get('limit') ?? Infinity);
  const metadata = { resourceVersion: String(version), continue: to < items.length ? String(to) : undefined };
  response.write(`{"metadata":${JSON.stringify(metadata)},"items":[`);
  response.write(Buffer.concat(items.slice(from, to).map(({ bytes }) => bytes)).subarray(1));
  response.end(']}');
}

const podWatches = new Set();
const podEvents = [];
const passingPods = new Map();

function watch(response, plural, query) {
  response.flushHeaders();
  setTimeout(() => (podWatches.delete(response), response.end()), query.get('timeoutSeconds') * 1000);
  if (plural !== 'pods') return;
  for (const event of podEvents) if (event.version > query.get('resourceVersion')) response.write(event.line);
  podWatches.add(response.on('close', () => podWatches.delete(response)));
}

function announce(type, pod) {
  version++;
  const line = `{"type":"${type}","object":${stored(pod)}}\n`;
  if (podEvents.push({ version, line }) > EVENTS_KEPT) podEvents.shift();
  for (const response of podWatches) response.write(line);
  if (type === 'DELETED') passingPods.delete(pod.metadata.name);
  else passingPods.set(pod.metadata.name, pod);
}

async function write(request, plural, name) {
  // The audit's reports and Events are taken and forgotten, and its Lease is always free.
  if (plural !== 'pods') return void request.resume();
  const pod = passingPods.get(name);
  if (request.method === 'DELETE') return announce('DELETED', pod);
  const body = await json(request);
  if (request.method === 'POST') {
    return announce('ADDED', {
      ...body,
      metadata: { ...body.metadata, uid: randomUUID() },
      status: { phase: 'Pending' },
    });
  }
  announce('MODIFIED', { ...pod, ...body, metadata: { ...pod.metadata, ...body.metadata } });
}

const server = createServer({ cert, key, keepAliveTimeout: 0 }, async (request, response) => {
  const { pathname, searchParams: query } = new URL(request.url, 'https://127.0.0.1');
  const [, namespace, plural, name] = PATH.exec(pathname) ?? [];
  response.setHeader('content-type', 'application/json');
  if (pathname === '/version') response.end('{"gitVersion":"v1.34.3"}');
  else if (!plural) response.writeHead(404).end('{}');
  else if (request.method !== 'GET') await write(request, plural, name).then(() => response.end('{}'));
  else if (query.has('watch')) watch(response, plural, query);
  else list(response, plural, namespace, query);
});
server.listen(0, '127.0.0.1', () => parentPort.postMessage(server.address().port));
