import { at } from '../../kubernetes/objects/field-path.js';
import type { ComponentPlan } from '../../plan/plan.js';
import { counted, quoted } from '../../util/phrases.js';
import type { Rule } from '../rule.js';

// A Job's name becomes a label of its pods.
const LONGEST = 63;

/** Whether the component is not ready until a Job has set it up. */
function waitsForJob({ definition, groups }: ComponentPlan): boolean {
  const preCondition = definition?.spec.lifecycleActions?.postProvision?.customHandler?.preCondition;
  return groups.length > 0 && (preCondition === 'Immediately' || preCondition === 'RuntimeReady');
}

export const jobNames: Rule = {
  id: 'manifest/job-names',
  action: 'deny',
  restsOn: 'runsActionsAsJobs',
  *check({ plan }) {
    for (const component of plan.components) {
      if (!waitsForJob(component)) continue;
      const { name: own, sharding, path } = component;
      const stem = `${plan.name}-${own}${sharding ? '-xxx' : ''}`;
      const name = `kb-post-provision-job-${stem}`;
      const over = name.length - LONGEST;
      // manifest/names reports a name that is too long even for a Service.
      if (over <= 0 || `${stem}-headless`.length > LONGEST) continue;
      yield {
        component: own,
        path: at(sharding?.path ?? path, 'name'),
        message: `The Job ${quoted(name)} would have a name of ${name.length} characters, and Kubernetes allows ${LONGEST}. Without it the Cluster never finishes.`,
        fix: `shorten the Cluster's name and the component's by ${counted(over, 'character')} in all.`,
      };
    }
  },
};
