import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node';
import { InputError, messageOf } from '../../util/errors.js';
import { loadKubeconfig, type ClusterOptions } from './kubeconfig.js';

/** How long one answer of the library serves. It reads files and may run a plugin, which is too slow for each request. */
const REUSE_MS = 60_000;
/** The least time between two renewals, so that a refused user does not run a plugin for every request. */
const RENEW_MS = 1000;

export type Transport = Omit<RequestOptions, 'headers'> & { headers?: OutgoingHttpHeaders };

async function transportOf(config: KubeConfig): Promise<Transport> {
  const transport: Transport = {};
  try {
    await config.applyToHTTPSOptions(transport);
  } catch (error) {
    const cause = messageOf(error).trim() || 'its plugin failed and printed nothing';
    throw new InputError(`cannot get the credentials of the context "${config.currentContext}": ${cause}`);
  }
  const { headers } = transport;
  // A token file often ends in a newline, which no header may hold.
  if (typeof headers?.Authorization === 'string') headers.Authorization = headers.Authorization.trim();
  // The library's agent keeps no connection alive, so it is used only to reach a proxy.
  if (!config.getCurrentCluster()?.proxyUrl) delete transport.agent;
  return transport;
}

/** The TLS options, proxy and token of each request, kept current as tokens and certificates rotate. */
export class Credentials {
  #config: KubeConfig;
  #transport?: Promise<Transport>;
  #madeAt = 0;
  #renewedAt = -Infinity;

  constructor(
    config: KubeConfig,
    private readonly options: ClusterOptions,
  ) {
    this.#config = config;
  }

  current(): Promise<Transport> {
    if (this.#transport && performance.now() - this.#madeAt < REUSE_MS) return this.#transport;
    return this.#keep(transportOf(this.#config));
  }

  /** Reads the kubeconfig again, after the server has refused what it gave. */
  renewed(): Promise<Transport> {
    if (performance.now() - this.#renewedAt < RENEW_MS) return this.current();
    this.#renewedAt = performance.now();
    return this.#keep(this.#reload());
  }

  async #reload(): Promise<Transport> {
    const config = await loadKubeconfig({ ...this.options, context: this.#config.currentContext });
    // The context may name another cluster by now, whose credentials must not go to this one.
    if (config.getCurrentCluster()?.server === this.#config.getCurrentCluster()?.server) this.#config = config;
    return transportOf(this.#config);
  }

  #keep(transport: Promise<Transport>): Promise<Transport> {
    this.#madeAt = performance.now();
    transport.catch(() => (this.#transport = undefined));
    return (this.#transport = transport);
  }
}
