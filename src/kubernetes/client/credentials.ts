import { readFile } from 'node:fs/promises';
import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import type { User } from '@kubernetes/client-node';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { InputError, messageOf } from '../../util/errors.js';
import { runPlugin, type PluginSetting } from './exec-plugin.js';
import { loadContext, type ClusterOptions, type Context } from './kubeconfig.js';

/** How long a token or certificate from a file is used before the file is read again. */
const REREAD_MS = 60_000;
/** The least time between two renewals, so that a refused user does not run a plugin for every request. */
const RENEW_MS = 1000;

export type CredentialOptions = ClusterOptions & Pick<PluginSetting, 'onPluginOutput'>;

/** The TLS options, proxy and headers of a request. */
export type Transport = Omit<RequestOptions, 'headers'> & { headers?: OutgoingHttpHeaders };

const base64 = (pem?: string) => pem && Buffer.from(pem).toString('base64');

/** The context's user with its present token or certificate, and the time until which that serves. */
async function logIn(context: Context, options: CredentialOptions): Promise<{ user: User; until: number }> {
  const { user, plugin, tokenFile } = context;
  if (!plugin) {
    const token = tokenFile ? await readFile(tokenFile, 'utf8') : user.token;
    return { user: { ...user, token }, until: Date.now() + REREAD_MS };
  }
  const given = await runPlugin(plugin, { ...context, onPluginOutput: options.onPluginOutput });
  const certData = base64(given.clientCertificateData) ?? user.certData;
  const keyData = base64(given.clientKeyData) ?? user.keyData;
  const expiry = Date.parse(given.expirationTimestamp ?? '') || Infinity;
  return { user: { ...user, token: given.token, certData, keyData }, until: Math.max(expiry, Date.now() + RENEW_MS) };
}

async function transportOf({ cluster, impersonation }: Context, user: User): Promise<Transport> {
  const config = new KubeConfig();
  config.loadFromClusterAndUser(cluster, { ...user, token: user.token?.trim() });
  const transport: Transport = { headers: { ...impersonation } };
  await config.applyToHTTPSOptions(transport);
  // The library's agent shakes hands for every request, so it serves only a proxy. Node's own keeps connections open.
  return cluster.proxyUrl ? transport : { ...transport, agent: undefined };
}

/** Keeps a context's transport current as tokens and certificates rotate. */
export class Credentials {
  #context: Context;
  #transport?: Promise<Transport>;
  #usableUntil = 0;
  #renewedAt = -Infinity;

  constructor(
    context: Context,
    private readonly options: CredentialOptions,
  ) {
    this.#context = context;
  }

  current(): Promise<Transport> {
    if (!this.#transport || Date.now() >= this.#usableUntil) this.#transport = this.#fresh();
    return this.#transport;
  }

  /** Reads the kubeconfig again, after the server has refused what it gave. */
  renewed(): Promise<Transport> {
    if (performance.now() - this.#renewedAt < RENEW_MS) return this.current();
    this.#renewedAt = performance.now();
    const { name, cluster, isServiceAccount } = this.#context;
    const context = isServiceAccount ? this.#context : loadContext({ ...this.options, context: name });
    // The context may name another cluster by now, whose credentials must not go to this one.
    if (context.cluster.server === cluster.server) this.#context = context;
    return (this.#transport = this.#fresh());
  }

  async #fresh(): Promise<Transport> {
    const context = this.#context;
    // Requests that come meanwhile wait for this login.
    this.#usableUntil = Infinity;
    try {
      const { user, until } = await logIn(context, this.options);
      this.#usableUntil = until;
      return await transportOf(context, user);
    } catch (error) {
      this.#usableUntil = 0;
      throw new InputError(`cannot get the credentials of the context "${context.name}": ${messageOf(error).trim()}`);
    }
  }
}
