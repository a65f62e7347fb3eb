// The scheduling fields that the API server would refuse, and the pods that get them.
import type { Cluster } from '../../kubeblocks/api/cluster.js';
import { at, formatPath, type FieldPath } from '../../kubernetes/objects/field-path.js';
import type { Invalid } from '../../kubernetes/objects/validation/checks.js';
import { invalidScheduling, invalidTopologyKey } from '../../kubernetes/objects/validation/scheduling.js';
import { memo } from '../../util/memo.js';
import { perPlan } from '../facts.js';
import { runningGroups, type GroupInPlan } from '../groups.js';
import { writtenParts } from '../written-parts.js';

const CONSTRAINTS = [
  'nodeSelector',
  'nodeAffinity',
  'podAffinity',
  'podAntiAffinity',
  'tolerations',
  'spread',
] as const;

type Constrained = Pick<Cluster['spec'], 'schedulingPolicy' | 'tolerations' | 'affinity'>;

function invalidIn({ schedulingPolicy, tolerations, affinity }: Constrained, path: FieldPath): Invalid[] {
  const keys = affinity?.topologyKeys ?? [];
  return [
    ...(schedulingPolicy ? invalidScheduling(schedulingPolicy, at(path, 'schedulingPolicy')) : []),
    ...(tolerations ? invalidScheduling({ tolerations }, path) : []),
    ...keys.flatMap((key, i) => invalidTopologyKey(key, at(path, 'affinity', 'topologyKeys', i)) ?? []),
  ];
}

const NOBODY: ReadonlySet<GroupInPlan> = new Set();

interface InvalidConstraints {
  /** Each with the groups whose pods would get it. */
  faults: (Invalid & { reached: ReadonlySet<GroupInPlan> })[];
  /** The names of those groups' components. */
  components: Set<string>;
}

/** A policy that another one replaces reaches no pod, and does no harm. */
export const invalidConstraints = perPlan(({ plan }): InvalidConstraints => {
  const invalid = [{ part: plan.cluster.spec, path: ['spec'] }, ...writtenParts(plan)].flatMap(({ part, path }) =>
    invalidIn(part, path),
  );
  const groupsByPath = new Map<string, Set<GroupInPlan>>();
  for (const entry of invalid.length > 0 ? runningGroups(plan) : []) {
    for (const each of CONSTRAINTS) memo(groupsByPath, formatPath(entry.group.paths[each]), () => new Set()).add(entry);
  }
  const reachedBy = ({ path }: Invalid) =>
    path.map((_, i) => groupsByPath.get(formatPath(path.slice(0, i + 1)))).findLast(Boolean) ?? NOBODY;
  const faults = invalid.map((fault) => ({ ...fault, reached: reachedBy(fault) }));
  const reached = [...new Set(faults.map((fault) => fault.reached))].flatMap((groups) => [...groups]);
  return { faults, components: new Set(reached.map(({ component }) => component.name)) };
});
