import type { Cluster } from '../../kubeblocks/cluster.js';
import type { Plan, PodGroup } from '../../kubeblocks/plan.js';
import { invalidScheduling, invalidTopologyKey, type Invalid } from '../../kubernetes/scheduling-validation.js';
import { runningGroups, type Running } from '../groups.js';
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

type Owner = Pick<Cluster['spec'], 'schedulingPolicy' | 'tolerations' | 'affinity'>;

function invalidIn({ schedulingPolicy, tolerations, affinity }: Owner, path: string): Invalid[] {
  const keys = affinity?.topologyKeys ?? [];
  return [
    ...(schedulingPolicy ? invalidScheduling(schedulingPolicy, `${path}.schedulingPolicy`) : []),
    ...(tolerations ? invalidScheduling({ tolerations }, path) : []),
    ...keys.flatMap((key, i) => invalidTopologyKey(key, `${path}.affinity.topologyKeys[${i}]`) ?? []),
  ];
}

/** A policy that another one replaces reaches no pod, and does no harm. */
const reaches = ({ path }: Invalid, { paths }: PodGroup) => CONSTRAINTS.some((each) => path.startsWith(paths[each]));

/** Each invalid field, once for each group whose pods would get it. */
export const invalidConstraints = perPlan(({ plan }: { plan: Plan }): (Invalid & Running)[] => {
  const invalid = [{ part: plan.cluster.spec, path: 'spec' }, ...writtenParts(plan)].flatMap(({ part, path }) =>
    invalidIn(part, path),
  );
  return invalid.flatMap((fault) =>
    runningGroups(plan).flatMap((running) => (reaches(fault, running.group) ? { ...fault, ...running } : [])),
  );
});

export const schedulingFields: Rule = {
  id: 'manifest/scheduling-fields',
  action: 'deny',
  *check(context) {
    const all = invalidConstraints(context);
    const groupsByCause = new Map<string, number>();
    for (const { cause } of all) groupsByCause.set(cause, (groupsByCause.get(cause) ?? 0) + 1);
    let lastPath: string | undefined;
    for (const { path, cause, fix, unsure, group } of all) {
      if (path === lastPath) continue;
      lastPath = path;
      const mayBeDropped = group.legacyAffinity && context.plan.conversion === 'unknown';
      yield {
        // Moving a field between the Cluster and a component makes nothing worse; giving it to more pods does.
        subject: cause,
        excess: groupsByCause.get(cause),
        path,
        message: `${cause}, so Kubernetes would refuse the pods of ${group.title}.`,
        fix,
        doubt: unsure || mayBeDropped || group.doubt !== undefined,
      };
    }
  },
};
