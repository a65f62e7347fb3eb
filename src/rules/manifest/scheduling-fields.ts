import type { Plan, PodGroup } from '../../kubeblocks/plan.js';
import type { Scheduling } from '../../kubernetes/pod-spec.js';
import { invalidScheduling, type Invalid } from '../../kubernetes/scheduling-validation.js';
import { distinct, runningGroups } from '../groups.js';
import { perPlan, type Rule } from '../rule.js';
import { writtenParts } from './written-parts.js';

const CONSTRAINTS = [
  'nodeSelector',
  'nodeAffinity',
  'podAffinity',
  'podAntiAffinity',
  'tolerations',
  'spread',
] as const;

function invalidAsWritten(plan: Plan): Invalid[] {
  const found: Invalid[] = [];
  const check = (fields: Scheduling | undefined, path: string) => {
    for (const fault of fields ? invalidScheduling(fields, path) : []) found.push(fault);
  };
  const { spec } = plan.cluster;
  check(spec.schedulingPolicy, 'spec.schedulingPolicy');
  check(spec.tolerations && { tolerations: spec.tolerations }, 'spec');
  for (const { part, path } of writtenParts(plan)) {
    check(part.schedulingPolicy, `${path}.schedulingPolicy`);
    check(part.tolerations && { tolerations: part.tolerations }, path);
  }
  return found;
}

/** A policy that another one replaces reaches no pod, and does no harm. */
const reaches = ({ path }: Invalid, { paths }: PodGroup) => CONSTRAINTS.some((each) => path.startsWith(paths[each]));

/** The invalid fields that would end up on pods, each with the first group that gets it. */
export const invalidConstraints = perPlan(({ plan }) =>
  invalidAsWritten(plan).flatMap((fault) => {
    const running = runningGroups(plan).find(({ group }) => reaches(fault, group));
    return running ? { ...fault, ...running } : [];
  }),
);

export const schedulingFields: Rule = {
  id: 'manifest/scheduling-fields',
  action: 'deny',
  check: (context) =>
    distinct(
      invalidConstraints(context).map(({ path, cause, fix, component, group }) => ({
        component: path.startsWith(`${component.sharding?.path ?? component.path}.`) ? component.name : undefined,
        subject: cause,
        path,
        message: `${cause}, so Kubernetes would refuse the pods of ${group.title}.`,
        fix,
        doubt: group.doubt !== undefined,
      })),
    ),
};
