import type { Cluster } from '../../kubeblocks/cluster.js';
import type { Plan, PodGroup } from '../../kubeblocks/plan.js';
import { invalidScheduling, invalidTopologyKey, type Invalid } from '../../kubernetes/scheduling-validation.js';
import { memo } from '../../placement/memo.js';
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

/** The part of a path that names one constraint, whose entries all reach the same pods. */
const CONSTRAINT_PATH = /^.*?\.(?:nodeSelector|\w+Affinity|tolerations|topology\w+)\b/;

interface InvalidConstraints {
  /** Each with the groups whose pods would get it. */
  faults: (Invalid & { reached: Running[] })[];
  /** The names of those groups' components. */
  components: Set<string>;
}

export const invalidConstraints = perPlan(({ plan }: { plan: Plan }): InvalidConstraints => {
  const byConstraint = new Map<string | undefined, Running[]>();
  const reachedBy = (fault: Invalid) =>
    memo(byConstraint, CONSTRAINT_PATH.exec(fault.path)?.[0], () =>
      runningGroups(plan).filter(({ group }) => reaches(fault, group)),
    );
  const faults = [{ part: plan.cluster.spec, path: 'spec' }, ...writtenParts(plan)]
    .flatMap(({ part, path }) => invalidIn(part, path))
    .map((fault) => ({ ...fault, reached: reachedBy(fault) }));
  return { faults, components: new Set([...byConstraint.values()].flat().map(({ component }) => component.name)) };
});

export const schedulingFields: Rule = {
  id: 'manifest/scheduling-fields',
  action: 'deny',
  *check(context) {
    const { faults } = invalidConstraints(context);
    const groupsByCause = new Map<string, number>();
    for (const { cause, reached } of faults) groupsByCause.set(cause, (groupsByCause.get(cause) ?? 0) + reached.length);
    for (const { path, cause, fix, unsure, reached } of faults) {
      const group = reached[0]?.group;
      if (!group) continue;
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
