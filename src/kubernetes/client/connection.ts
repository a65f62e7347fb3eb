import { setTimeout as sleep } from 'node:timers/promises';
import fetch, { FetchError, Headers, type Response } from 'node-fetch';
import { InputError, messageOf } from '../../util/errors.js';
import { parseJson } from '../../util/json.js';
import { version } from '../../util/package-files.js';
import { isRecord } from '../objects/shape.js';
import { Credentials, type CredentialOptions, type Transport } from './credentials.js';
import { loadContext, type ClusterOptions } from './kubeconfig.js';

export type { ClusterOptions };

export const UNAUTHORIZED = 401;
export const FORBIDDEN = 403;
export const NOT_FOUND = 404;
export const GONE = 410;
const THROTTLED = 429;

/** For a reply to begin, and again for it to be read. A watch sets its own limit. */
const TIMEOUT_SECONDS = 30;
const THROTTLED_RETRIES = 5;

export interface Reply {
  status: number;
  /** Parsed when it is JSON. */
  body: unknown;
}

/** A reply that is not the one hoped for. `action` completes "cannot ...". */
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

interface Call {
  method: string;
  path: string;
  body?: string;
  contentType?: string;
  signal?: AbortSignal;
}

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was cut',
  ERR_STREAM_PREMATURE_CLOSE: 'the connection was cut',
  ENOTFOUND: 'its name does not resolve',
  EPROTO: 'it does not speak TLS',
  'request-timeout': `it did not answer for ${TIMEOUT_SECONDS} seconds`,
  'body-timeout': `its answer took more than ${TIMEOUT_SECONDS} seconds`,
};

/** Requests to one API server. One that gets no reply, or 401, throws an InputError that names the cause. */
export class Connection {
  readonly #userAgent = `kbguard/${version()}`;

  constructor(
    readonly server: string,
    private readonly credentials: Credentials,
    /** The namespace that the kubeconfig's context names. */
    readonly namespace?: string,
  ) {}

  /** Sends `body` as JSON. */
  async request(method: string, path: string, body?: unknown, contentType = 'application/json'): Promise<Reply> {
    const content = body === undefined ? {} : { body: JSON.stringify(body), contentType };
    return this.read(await this.#send({ method, path, ...content }));
  }

  /** A GET that can be abandoned. */
  async get(path: string, signal?: AbortSignal): Promise<Reply> {
    return this.read(await this.open(path, signal));
  }

  /** Starts a GET, and leaves its body to the caller. */
  open(path: string, signal?: AbortSignal): Promise<Response> {
    return this.#send({ method: 'GET', path, signal });
  }

  async read(response: Response): Promise<Reply> {
    const content = await response.text().catch((error: unknown) => this.#fail(error));
    return { status: response.status, body: parseJson(content) ?? content };
  }

  /** As kubectl does, it renews credentials that are refused, and waits when it is told to. */
  async #send(call: Call): Promise<Response> {
    let response = await this.#fetch(call, await this.credentials.current());
    if (response.status === UNAUTHORIZED) {
      response.body.resume();
      response = await this.#fetch(call, await this.credentials.renewed());
    }
    for (let retries = 0; response.status === THROTTLED && retries < THROTTLED_RETRIES; retries++) {
      response.body.resume();
      const seconds = Math.min(Number(response.headers.get('retry-after')) || 1, TIMEOUT_SECONDS);
      await sleep(seconds * 1000, undefined, { signal: call.signal });
      response = await this.#fetch(call, await this.credentials.current());
    }
    if (response.status !== UNAUTHORIZED) return response;
    response.body.resume();
    throw new InputError(
      `the cluster at ${this.server} does not accept these credentials (401 Unauthorized). Log in again, or choose another --context.`,
    );
  }

  /** The Kubernetes client makes its agent and headers for node-fetch. Its typed APIs cannot stream, and are large. */
  #fetch({ method, path, body, contentType, signal }: Call, transport: Transport): Promise<Response> {
    const headers = new Headers(transport.headers);
    headers.set('accept', 'application/json');
    headers.set('user-agent', this.#userAgent);
    if (contentType) headers.set('content-type', contentType);
    return fetch(this.server + path, {
      method,
      headers,
      body,
      signal,
      agent: transport.agent,
      timeout: TIMEOUT_SECONDS * 1000,
      redirect: 'manual',
      compress: false,
    }).catch((error: unknown) => this.#fail(error));
  }

  #fail(error: unknown): never {
    const code = error instanceof FetchError ? (error.code ?? error.type) : '';
    const cause =
      CAUSES[code] ??
      (messageOf(error)
        .replace(/^request to \S+ failed, reason: /, '')
        .trim() ||
        code);
    if (/CERT|UNABLE_TO_VERIFY/.test(code) && !code.includes('ALERT')) {
      throw new InputError(
        `cannot trust the cluster at ${this.server}: ${cause}. Check the kubeconfig's server and certificate-authority.`,
      );
    }
    throw new InputError(`cannot reach the cluster at ${this.server}: ${cause}.`);
  }
}

/** Reads the kubeconfig and its credentials. The server is not asked until the first request, so it may be down. */
export async function connect(options: CredentialOptions = {}): Promise<Connection> {
  const context = loadContext(options);
  const credentials = new Credentials(context, options);
  await credentials.current();
  return new Connection(context.cluster.server, credentials, context.namespace);
}

export async function serverVersion(connection: Connection, signal?: AbortSignal): Promise<string | undefined> {
  const { status, body } = await connection.get('/version', signal);
  return status === 200 && isRecord(body) && typeof body.gitVersion === 'string' ? body.gitVersion : undefined;
}
