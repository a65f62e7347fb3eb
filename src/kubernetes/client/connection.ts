import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '../../util/errors.js';
import { version } from '../../util/package-files.js';
import { parseJson } from '../../util/json.js';
import { Credentials, type Transport } from './credentials.js';
import { loadKubeconfig, type ClusterOptions } from './kubeconfig.js';

export type { ClusterOptions };

/** How long the server may be silent before and during a reply. */
const SILENCE_SECONDS = 30;
/** A spare connection is closed early, as one that died unnoticed would hold up the next request. */
const SPARE_CONNECTION_MS = 5000;
const THROTTLED_RETRIES = 5;

export interface Reply {
  status: number;
  /** Parsed when it is JSON. */
  body: unknown;
}

interface Call {
  method: string;
  path: string;
  payload?: string;
  contentType?: string;
  signal?: AbortSignal;
}

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code ?? '';

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was cut',
  ENOTFOUND: 'its name does not resolve',
  EPROTO: 'it does not speak TLS',
};

/** Requests to one API server. One that gets no reply, or 401, throws an InputError that names the cause. */
export class Connection {
  readonly #client: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #headers = { accept: 'application/json', 'user-agent': `kbguard/${version()}` };

  constructor(
    readonly server: string,
    private readonly credentials: Credentials,
    /** The namespace that the kubeconfig's context names. */
    readonly namespace?: string,
  ) {
    this.#client = server.startsWith('https:') ? https : http;
    this.#agent = new this.#client.Agent({ keepAlive: true, timeout: SPARE_CONNECTION_MS });
  }

  /** Sends `body` as JSON. */
  async request(method: string, path: string, body?: unknown, contentType = 'application/json'): Promise<Reply> {
    const content = body === undefined ? {} : { payload: JSON.stringify(body), contentType };
    return this.read(await this.#send({ method, path, ...content }));
  }

  /** Starts a GET, and leaves its body to the caller. */
  open(path: string, signal?: AbortSignal): Promise<IncomingMessage> {
    return this.#send({ method: 'GET', path, signal });
  }

  async read(response: IncomingMessage): Promise<Reply> {
    const content = (await this.readBytes(response)).toString();
    return { status: response.statusCode ?? 0, body: parseJson(content) ?? content };
  }

  async readBytes(response: IncomingMessage): Promise<Buffer> {
    const chunks: Buffer[] = [];
    try {
      await finished(response.on('data', (chunk: Buffer) => chunks.push(chunk)));
      return Buffer.concat(chunks.splice(0));
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async #send(call: Call): Promise<IncomingMessage> {
    let response = await this.#attempt(call, await this.credentials.current());
    if (response.statusCode === 401) {
      response.resume();
      response = await this.#attempt(call, await this.credentials.renewed());
    }
    for (let retries = 0; response.statusCode === 429 && retries < THROTTLED_RETRIES; retries++) {
      response.resume();
      const seconds = Math.min(Number(response.headers['retry-after']) || 1, SILENCE_SECONDS);
      await sleep(seconds * 1000, undefined, { signal: call.signal });
      response = await this.#attempt(call, await this.credentials.current());
    }
    if (response.statusCode !== 401) return response;
    response.resume();
    throw new InputError(
      `the cluster at ${this.server} does not accept these credentials (401 Unauthorized). Log in again, or choose another --context.`,
    );
  }

  #attempt(call: Call, transport: Transport): Promise<IncomingMessage> {
    const { method, path, payload, contentType, signal } = call;
    const content = payload && { 'content-type': contentType, 'content-length': Buffer.byteLength(payload) };
    const headers = { ...this.#headers, ...transport.headers, ...content };
    const options = { agent: this.#agent, ...transport, method, headers, timeout: SILENCE_SECONDS * 1000 };
    return new Promise<IncomingMessage>((resolve, reject) => {
      signal?.throwIfAborted();
      let response: IncomingMessage | undefined;
      const request = this.#client.request(this.server + path, options, (reply) => resolve((response = reply)));
      const abandon = (reason: unknown) => void (response ?? request).destroy(new Error(messageOf(reason)));
      const abort = () => abandon(signal?.reason);
      signal?.addEventListener('abort', abort);
      request.on('close', () => signal?.removeEventListener('abort', abort));
      request.on('timeout', () => abandon(`it did not answer for ${SILENCE_SECONDS} seconds`));
      request.on('error', (error) => {
        // The server may close a spare connection just as it is taken up again.
        const raced = !response && request.reusedSocket && method === 'GET' && codeOf(error) === 'ECONNRESET';
        if (raced) resolve(this.#attempt(call, transport));
        else reject(error);
      });
      request.end(payload);
    }).catch((error: unknown) => {
      throw this.#explain(error);
    });
  }

  #explain(error: unknown): InputError {
    if (error instanceof InputError) return error;
    const code = codeOf(error);
    if (/CERT|UNABLE_TO_VERIFY/.test(code) && !code.includes('ALERT')) {
      return new InputError(
        `cannot trust the cluster at ${this.server}: ${messageOf(error).trim()}. Check the kubeconfig's server and certificate-authority.`,
      );
    }
    return new InputError(`cannot reach the cluster at ${this.server}: ${CAUSES[code] ?? (messageOf(error) || code)}.`);
  }
}

/** Reads the kubeconfig and its credentials. The server is not asked until the first request, so it may be down. */
export async function connect({ kubeconfig, context }: ClusterOptions = {}): Promise<Connection> {
  const config = await loadKubeconfig({ kubeconfig, context });
  const credentials = new Credentials(config, { kubeconfig });
  await credentials.current();
  return new Connection(
    config.getCurrentCluster()?.server ?? '',
    credentials,
    config.getContextObject(config.getCurrentContext())?.namespace,
  );
}
