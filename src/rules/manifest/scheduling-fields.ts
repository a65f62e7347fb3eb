import type { Cluster } from '../../kubeblocks/cluster.js';
import type { Plan, PodGroup } from '../../kubeblocks/plan.js';
import { invalidScheduling, invalidTopologyKey, type Invalid } from '../../kubernetes/scheduling-validation.js';
import { distinct, runningGroups, type Running } from '../groups.js';
import { perPlan, type Finding, type Rule } from '../rule.js';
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

function findingOf({ path, cause, fix, unsure, component, group }: Invalid & Running, plan: Plan): Finding {
  const mayBeDropped = group.legacyAffinity && plan.conversion === 'unknown';
  return {
    component: path.startsWith(`${component.sharding?.path ?? component.path}.`) ? component.name : undefined,
    subject: cause,
    path,
    message: `${cause}, so Kubernetes would refuse the pods of ${group.title}.`,
    fix,
    doubt: unsure || mayBeDropped || group.doubt !== undefined,
  };
}

export const schedulingFields: Rule = {
  id: 'manifest/scheduling-fields',
  action: 'deny',
  check: (context) => distinct(invalidConstraints(context).map((each) => findingOf(each, context.plan))),
};
