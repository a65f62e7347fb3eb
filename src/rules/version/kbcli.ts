import { KBCLI_VERSION_ANNOTATION } from '../../kubeblocks/labels.js';
import { lineOf, parseVersion } from '../../kubeblocks/release.js';
import { childPath } from '../../kubernetes/shape.js';
import type { Rule, RuleContext } from '../rule.js';
import { installedVersion } from './installed-version.js';

/** The stated kbcli beside the installed KubeBlocks, if both are known. */
export function kbcliSkew(context: RuleContext) {
  const { kbcliVersion: stated, plan } = context;
  const installed = stated?.trim() ? installedVersion(context) : undefined;
  if (!stated || !installed) return undefined;
  const isAnnotated = plan.cluster.metadata.annotations?.[KBCLI_VERSION_ANNOTATION] === stated;
  const path = isAnnotated ? childPath('metadata.annotations', KBCLI_VERSION_ANNOTATION) : 'apiVersion';
  return { stated, kbcli: parseVersion(stated), installed, path };
}

export const kbcli: Rule = {
  id: 'version/kbcli',
  action: 'deny',
  judges: 'request',
  *check(context) {
    const { kbcli, installed, path } = kbcliSkew(context) ?? {};
    if (!kbcli || !installed || !path || lineOf(kbcli) === lineOf(installed)) return;
    yield {
      path,
      message: `kbcli ${kbcli.text} is from another release line than KubeBlocks ${installed.text}, and writes manifests for its own.`,
      fix: `make the manifest with kbcli ${installed.text}.`,
      doubt: context.plan.installed.length > 1 && !context.plan.release.certain,
    };
  },
};
