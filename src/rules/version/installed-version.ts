import type { Version } from '../../kubeblocks/release.js';
import type { RuleContext } from '../rule.js';

/** The version of the operator that owns the Cluster. Without one, the rule is noted as skipped. */
export function installedVersion(context: RuleContext): Version | undefined {
  const { installed } = context.plan.release;
  if (!installed && context.trusts('Deployment')) {
    context.skip(
      `the KubeBlocks version is not known: the state holds no operator in ${context.config.operator.namespaces.join(' or ')}`,
    );
  }
  return installed;
}
