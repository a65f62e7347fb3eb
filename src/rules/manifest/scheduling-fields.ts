import { invalidConstraints } from '../../analysis/scheduling/invalid-constraints.js';
import { PREFERRED } from '../../kubernetes/objects/pod-spec.js';
import type { Rule } from '../rule.js';
import { seesWholeClusters } from './refusals.js';

export const schedulingFields: Rule = {
  id: 'manifest/scheduling-fields',
  action: 'deny',
  onlyWith: ['schedulingPolicy', 'tolerations', 'affinity'],
  *check(context) {
    const { faults } = invalidConstraints(context);
    const groupsByCause = new Map<string, number>();
    for (const { cause, reached } of faults) groupsByCause.set(cause, (groupsByCause.get(cause) ?? 0) + reached.size);
    for (const { path, cause, fix, unsure, reached } of faults) {
      const [first] = reached;
      if (!first || (path.includes(PREFERRED) && !seesWholeClusters(context))) continue;
      const { group } = first;
      const mayBeDropped = group.legacyAffinity && context.plan.conversion === 'unknown';
      yield {
        // Moving a field between the Cluster and a component makes nothing worse; giving it to more pods does.
        subject: cause,
        severity: groupsByCause.get(cause),
        path,
        message: `${cause}, so Kubernetes would refuse the pods of ${group.title}.`,
        fix,
        doubt: unsure || mayBeDropped || group.doubt !== undefined,
      };
    }
  },
};
