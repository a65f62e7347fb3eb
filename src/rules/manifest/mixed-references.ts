import { listed, quoted } from '../../text/phrases.js';
import type { Rule } from '../rule.js';

export const mixedReferences: Rule = {
  id: 'manifest/mixed-references',
  action: 'deny',
  *check({ plan: { written, release, mode }, operation }) {
    // On an update the stored Cluster fills in the gaps, and without a ClusterDefinition a gap is definition/reference's.
    if (operation !== 'create' || mode === 'direct' || !release.atLeast(0, 9)) return;
    const components = written.spec.componentSpecs ?? [];
    const bare = components.filter(({ componentDef }) => componentDef === undefined);
    if (!bare[0] || bare.length === components.length) return;
    yield {
      path: `spec.componentSpecs[${components.indexOf(bare[0])}].componentDef`,
      message: `The CRD wants componentDef on all components or on none, and it is missing only on ${listed(bare.map(({ name }) => quoted(name)))}.`,
      fix: 'add it there, or remove it from the others.',
      doubt: !release.certain,
    };
  },
};
