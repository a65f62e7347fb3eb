// Writes objects to a control plane directly, which is far quicker than kubectl when there are many.
export const pluralOf = (kind) => `${kind.toLowerCase().replace(/s$/, 'se').replace(/y$/, 'ie')}s`;

export function collectionPath({ apiVersion, kind, metadata: { namespace } }) {
  const root = apiVersion === 'v1' ? '/api' : '/apis';
  return `${root}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${pluralOf(kind)}`;
}

export const objectPath = (object) => `${collectionPath(object)}/${object.metadata.name}`;

/** The body of a call that must succeed. */
export async function succeed(controlPlane, method, path, body) {
  const reply = await controlPlane.call(method, path, body);
  if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${reply.body.message ?? reply.body}`);
  return reply.body;
}

/** Creates an object, with its status where the API server drops that on create, and gives what was stored. */
export async function create(controlPlane, object) {
  const stored = await succeed(controlPlane, 'POST', collectionPath(object), object);
  const kept = stored.status?.phase === object.status?.phase && Object.keys(stored.status ?? {}).length > 0;
  if (kept || !object.status) return stored;
  return succeed(controlPlane, 'PATCH', `${objectPath(object)}/status`, { status: object.status });
}
