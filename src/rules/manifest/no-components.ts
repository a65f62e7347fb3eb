import type { Rule } from '../rule.js';

export const noComponents: Rule = {
  id: 'manifest/no-components',
  action: 'warn',
  *check({ plan }) {
    // A ClusterDefinition may supply them, and a lost or lone reference to one has a rule of its own.
    if (plan.components.length > 0 || plan.clusterDefName || plan.cluster.spec.topology) return;
    if (plan.dropped.length > 0) return;
    yield {
      path: ['spec', 'componentSpecs'],
      message: 'The Cluster has no component and no sharding, so it would get no pods.',
      fix: 'list its components under spec.componentSpecs; check the spelling and indentation of that key.',
    };
  },
};
