// Runs a credential plugin as kubectl does. The client library's runner sets no KUBERNETES_EXEC_INFO, hides what the
// plugin prints, and leaves its standard input open for ever.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text as readAll } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import type { Cluster } from '@kubernetes/client-node';
import { bufferFromFileOrString } from '@kubernetes/client-node/dist/config.js';
import split from 'split2';
import { parseJson } from '../../util/json.js';
import { flag, list, name, read, record, section, text, texts, type Of } from '../objects/shape.js';

export const execPlugin = record({
  apiVersion: text,
  command: name,
  args: texts,
  env: list(record({ name, value: name })),
  installHint: text,
  interactiveMode: text,
  provideClusterInfo: flag,
});
export type ExecPlugin = Of<typeof execPlugin>;

const execCredential = section({
  status: section({ token: text, clientCertificateData: text, clientKeyData: text, expirationTimestamp: text }),
});
export type ExecCredential = Of<typeof execCredential>['status'];

export interface PluginSetting {
  cluster: Cluster;
  pluginConfig?: object;
  /** Takes each line of the plugin's standard error. Without it, the plugin shares the terminal. */
  onPluginOutput?: (line: string) => void;
}

function execInfo(plugin: ExecPlugin, { cluster, pluginConfig }: PluginSetting, interactive: boolean): string {
  const clusterInfo = () => ({
    server: cluster.server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': bufferFromFileOrString(cluster.caFile, cluster.caData)?.toString('base64'),
    'proxy-url': cluster.proxyUrl,
    config: pluginConfig ?? null,
  });
  const spec = { cluster: plugin.provideClusterInfo ? clusterInfo() : undefined, interactive };
  return JSON.stringify({ kind: 'ExecCredential', apiVersion: plugin.apiVersion, spec });
}

export async function runPlugin(plugin: ExecPlugin, setting: PluginSetting): Promise<ExecCredential> {
  const { command, args = [], env = [], interactiveMode, installHint = '' } = plugin;
  const { onPluginOutput } = setting;
  const fault = (problem: string) => new Error(`its plugin ${command} ${problem}`);
  const interactive = interactiveMode !== 'Never' && !onPluginOutput && isatty(0);
  if (interactiveMode === 'Always' && !interactive) throw fault('needs a terminal (interactiveMode is Always).');

  const child = spawn(command, args, {
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', onPluginOutput ? 'pipe' : 'inherit'],
    env: {
      ...process.env,
      ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: execInfo(plugin, setting, interactive),
    },
  });
  if (onPluginOutput) child.stderr?.pipe(split()).on('data', onPluginOutput);
  const [output] = await Promise.all([child.stdout && readAll(child.stdout), once(child, 'close')]).catch(
    ({ code }: NodeJS.ErrnoException) => {
      throw fault(code === 'ENOENT' ? `is not installed.\n${installHint}` : `cannot be run (${code}).`);
    },
  );
  if (child.exitCode !== 0) throw fault(`ended with ${child.signalCode ?? `status ${child.exitCode}`}.`);
  const { status } = read(execCredential, parseJson(output ?? '')).value;
  if (!status.token && !status.clientCertificateData)
    throw fault('printed no ExecCredential with a token or certificate.');
  return status;
}
