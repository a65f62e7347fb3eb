// Finds and merges kubeconfig files as kubectl does. The client library's own search ends at localhost:8080.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { KubeConfig, User } from '@kubernetes/client-node';
import { load, YAMLException } from 'js-yaml';
import { InputError, messageOf } from '../../util/errors.js';
import { isRecord, list, name, read, record, section, text } from '../objects/shape.js';
import { listed, quoted } from '../../util/phrases.js';

export interface ClusterOptions {
  kubeconfig?: string;
  context?: string;
}

function findFiles({ kubeconfig }: ClusterOptions): string[] {
  if (kubeconfig !== undefined) return [kubeconfig];
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST } = process.env;
  const candidates = KUBECONFIG ? KUBECONFIG.split(delimiter) : [join(homedir(), '.kube', 'config')];
  const files = candidates.filter((file) => existsSync(file));
  if (files.length > 0 || (!KUBECONFIG && KUBERNETES_SERVICE_HOST)) return files;
  const looked = KUBECONFIG ? `KUBECONFIG is ${KUBECONFIG}, which` : candidates.join();
  throw new InputError(`no kubeconfig: ${looked} does not exist. Name one with --kubeconfig or KUBECONFIG.`);
}

function parse(file: string): Record<string, unknown> {
  let document: unknown;
  try {
    document = load(readFileSync(file, 'utf8'), { json: true }) ?? {};
  } catch (error) {
    // The parser's own message quotes the lines around the fault, which may hold a token.
    if (error instanceof YAMLException) {
      throw new InputError(`the kubeconfig is not valid YAML: ${error.reason}.`, file, error.mark.line + 1);
    }
    throw new InputError(`cannot read the kubeconfig: ${existsSync(file) ? messageOf(error) : 'no such file'}.`, file);
  }
  if (!isRecord(document)) throw new InputError('this is not a kubeconfig.', file);
  return document;
}

const userFiles = section({
  users: list(record({ name, user: section({ tokenFile: text, exec: record({ command: name }) }) })),
});

/** The library overlooks `tokenFile`, and that a plugin's path is relative to the kubeconfig. */
function withFiles(user: User, document: unknown, folder: string): User {
  const { tokenFile, exec } = read(userFiles, document).value.users?.find(({ name }) => name === user.name)?.user ?? {};
  if (tokenFile) {
    return { ...user, token: undefined, authProvider: { config: { tokenFile: resolve(folder, tokenFile) } } };
  }
  if (!exec?.command.includes('/')) return user;
  return { ...user, exec: { ...(user.exec as object), command: resolve(folder, exec.command) } };
}

/** The first file to set a value wins. */
function merge(merged: KubeConfig, next: KubeConfig, file: string): void {
  const document = parse(file);
  try {
    next.loadFromString(JSON.stringify(document));
  } catch (error) {
    throw new InputError(`the kubeconfig is not valid: ${messageOf(error)}.`, file);
  }
  next.makePathsAbsolute(dirname(resolve(file)));
  merged.clusters.push(...next.clusters);
  merged.contexts.push(...next.contexts);
  merged.users.push(...next.users.map((user) => withFiles(user, document, dirname(file))));
  merged.currentContext ||= next.currentContext;
}

function selectContext(config: KubeConfig, wanted: string | undefined, source: string): void {
  const names = [...new Set(config.contexts.map(({ name }) => quoted(name)))];
  const choice = names.length > 0 ? `Choose ${listed(names, 'or')} with --context.` : 'It has no contexts at all.';
  if (!wanted) throw new InputError(`${source} sets no current context. ${choice}`);
  const context = config.getContextObject(wanted);
  if (!context) throw new InputError(`${source} has no context "${wanted}". ${choice}`);
  config.setCurrentContext(wanted);
  const lacking = (what: string) => new InputError(`${source} lacks the ${what} that its context "${wanted}" names.`);
  const cluster = config.getCurrentCluster();
  if (!cluster) throw lacking(`cluster "${context.cluster}"`);
  if (!/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
    throw new InputError(`${source} gives the server "${cluster.server}", which is not an https:// address.`);
  }
  if (cluster.server.startsWith('http:') && !cluster.skipTLSVerify) {
    throw new InputError(`${source} reaches ${cluster.server} without TLS. Allow that with insecure-skip-tls-verify.`);
  }
  if (config.getCurrentUser()) return;
  if (context.user) throw lacking(`user "${context.user}"`);
  // Without a user, the library would leave out the cluster's CA too.
  config.users.push({ name: context.user });
}

/** A configuration whose current context has a cluster and a user. */
export async function loadKubeconfig(options: ClusterOptions): Promise<KubeConfig> {
  const files = findFiles(options);
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  if (files.length === 0) config.loadFromCluster();
  for (const file of files) merge(config, new KubeConfig(), file);
  const source = files.length > 0 ? `the kubeconfig ${files.join(delimiter)}` : "the pod's service account";
  selectContext(config, options.context ?? config.currentContext, source);
  return config;
}
