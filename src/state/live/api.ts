// The API server's list and watch protocol.
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { InputError } from '../../util/errors.js';
import { isRecord } from '../../kubernetes/objects/shape.js';
import { parseJson } from '../../util/json.js';
import type { Connection, Reply } from '../../kubernetes/client/connection.js';
import { parsePage } from './page.js';
import { describe, isCustom, pathOf, type Selection } from './selections.js';

export const FORBIDDEN = 403;
export const NOT_FOUND = 404;
export const GONE = 410;

const PAGE_SIZE = 500;
/** Definitions are some ten times the size of a pod. */
const CUSTOM_PAGE_SIZE = 50;
const LIST_ATTEMPTS = 3;

/** An object as the API server sends it. */
export interface ApiObject {
  apiVersion?: string;
  metadata: { name: string; namespace?: string; uid?: string; generation?: number; resourceVersion?: string };
}

/** Where a selection's objects go. */
export interface Store {
  put(object: ApiObject): void;
  remove(object: ApiObject): void;
  beginList(): void;
  /** Removes whatever has not been put since `beginList`. */
  endList(): void;
}

export class ApiError extends InputError {
  readonly status: number;

  constructor({ status, body }: Reply, action: string) {
    const said = isRecord(body) && typeof body.message === 'string' ? `: ${body.message}` : '.';
    super(`cannot ${action}: the API server answered ${status}${said}`);
    this.status = status;
  }
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

export async function serverVersion(connection: Connection, signal?: AbortSignal): Promise<string | undefined> {
  const { status, body } = await connection.read(await connection.open('/version', signal));
  return status === 200 && isRecord(body) && typeof body.gitVersion === 'string' ? body.gitVersion : undefined;
}

async function fetchPage(connection: Connection, selection: Selection, token?: string, signal?: AbortSignal) {
  const limit = String(isCustom(selection.kind) ? CUSTOM_PAGE_SIZE : PAGE_SIZE);
  const response = await connection.open(pathOf(selection, { limit, ...(token && { continue: token }) }), signal);
  if (response.statusCode !== 200) throw new ApiError(await connection.read(response), `list ${describe(selection)}`);
  const page = parsePage<ApiObject>(await connection.readBytes(response));
  if (!page) throw new InputError(`${connection.server} does not answer as a Kubernetes API server does.`);
  return page;
}

async function listOnce(connection: Connection, selection: Selection, store: Store, signal?: AbortSignal) {
  store.beginList();
  let next = fetchPage(connection, selection, undefined, signal);
  for (;;) {
    const { metadata, batches } = await next;
    // The server prepares the next page while this one is stored. A failure is met on the next round.
    if (metadata.continue) (next = fetchPage(connection, selection, metadata.continue, signal)).catch(() => undefined);
    for (const batch of batches) {
      await yieldToOthers();
      signal?.throwIfAborted();
      for (const item of batch) store.put(item);
    }
    if (metadata.continue) continue;
    store.endList();
    return metadata.resourceVersion;
  }
}

/** Lists a selection page by page, and gives the resource version to watch from. */
export async function list(connection: Connection, selection: Selection, store: Store, signal?: AbortSignal) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await listOnce(connection, selection, store, signal);
    } catch (error) {
      // The continue token has expired. Going on from a newer one would miss changes to the pages already read.
      if (!hasStatus(error, GONE) || attempt === LIST_ATTEMPTS) throw error;
    }
  }
}

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: ApiObject;
}

interface WatchError {
  type: 'ERROR';
  object: { code: number };
}

interface WatchOptions {
  resourceVersion: string;
  timeoutSeconds: number;
  signal: AbortSignal;
  onOpen: () => void;
  onEvent: (event: WatchEvent) => void;
}

/** Follows a selection until the server ends the watch. */
export async function watch(connection: Connection, selection: Selection, options: WatchOptions): Promise<void> {
  const { resourceVersion, timeoutSeconds, signal, onOpen, onEvent } = options;
  const action = `watch ${describe(selection)}`;
  const query = { watch: 'true', allowWatchBookmarks: 'true', resourceVersion, timeoutSeconds: String(timeoutSeconds) };
  const response = await connection.open(pathOf(selection, query), signal);
  if (response.statusCode !== 200) throw new ApiError(await connection.read(response), action);
  // A quiet kind may be silent for the whole watch.
  response.setTimeout(0).setEncoding('utf8');
  onOpen();
  let unfinished = '';
  for await (const chunk of response as AsyncIterable<string>) {
    signal.throwIfAborted();
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines.filter(Boolean)) {
      const event = parseJson(line) as WatchEvent | WatchError | undefined;
      if (!event) throw new Error('the watch sent an event that is not JSON');
      if (event.type === 'ERROR') throw new ApiError({ status: event.object.code, body: event.object }, action);
      onEvent(event);
    }
    // A backlog of events must not keep reviews waiting.
    await yieldToOthers();
  }
}
