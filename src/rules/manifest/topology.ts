import { APPS_V1ALPHA1 } from '../../kubeblocks/labels.js';
import type { Plan } from '../../kubeblocks/plan.js';
import { listed, quoted } from '../../text/phrases.js';
import type { Rule } from '../rule.js';
import { lostReferences } from '../version/dropped.js';

export const lacksClusterDefinition = (plan: Plan) => Boolean(plan.cluster.spec.topology) && !plan.clusterDefName;

export const topology: Rule = {
  id: 'manifest/topology',
  action: 'deny',
  *check({ plan, state }) {
    const name = plan.cluster.spec.topology;
    if (!name || lostReferences(plan).length > 0) return;
    const path = 'spec.topology';
    if (plan.mode === 'legacy' && plan.components.some(({ spec }) => spec.componentDefRef)) {
      const message = 'A topology cannot be combined with componentDefRef, and the operator stops at that.';
      yield {
        subject: 'legacy',
        path,
        message,
        fix: 'remove topology, or every componentDefRef.',
        doubt: !plan.release.certain,
      };
    }
    if (!lacksClusterDefinition(plan)) return;
    const field = plan.cluster.apiVersion === APPS_V1ALPHA1 ? 'clusterDefinitionRef' : 'clusterDef';
    const owners = state
      .list('ClusterDefinition')
      .filter(({ spec }) => spec.topologies?.some((each) => each.name === name))
      .map(({ metadata }) => metadata.name)
      .sort();
    yield {
      path,
      message: `The topology ${quoted(name)} belongs to a ClusterDefinition, but spec.${field} names none.`,
      fix: `set spec.${field}${owners.length > 0 ? ` to ${listed(owners, 'or')}` : ''}, or remove topology and give each component a componentDef.`,
    };
  },
};
