// Sets the components of an update beside those of the stored Cluster.
import type { ComponentPlan, Plan } from '../plan/plan.js';
import { derivedFrom } from '../util/memo.js';
import { perPlan } from './facts.js';

export interface ComponentUpdate {
  before: ComponentPlan;
  /** Absent when the update removes it. */
  after?: ComponentPlan;
}

export const componentsByName = derivedFrom((plan: Plan) => new Map(plan.components.map((each) => [each.name, each])));

/** One entry for each stored component. None unless there is an update to judge. */
export const componentUpdates = perPlan(({ plan, previous }): ComponentUpdate[] => {
  if (!previous || previous === plan) return [];
  return previous.components.map((before) => {
    const after = componentsByName(plan).get(before.name);
    // A sharding and a component of the same name share no pod.
    return { before, after: Boolean(after?.sharding) === Boolean(before.sharding) ? after : undefined };
  });
});

/** The stored component of that name, unless the Cluster is new or has never come up. */
export function runningComponent(previous: Plan | undefined, name: string | undefined): ComponentPlan | undefined {
  if (!previous || name === undefined || previous.cluster.status?.phase === 'Creating') return undefined;
  const component = componentsByName(previous).get(name);
  return component?.groups.length ? component : undefined;
}

/** The first number of a version, or of the version in a name such as `postgresql-14.8.0`. */
export function majorOf(version: string | undefined): number | undefined {
  const digits = /(?:^v?|-)(\d+)(?=[.-]|$)/.exec(version ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** The engine's version, as far as the plan tells it. */
export function engineVersionOf({ serviceVersion, definitionPattern }: ComponentPlan, plan: Plan): string | undefined {
  if (serviceVersion) return serviceVersion;
  // A whole version after the stem is the addon's, and a lone number the engine's.
  return definitionPattern ? /^\D*-(\d+)(?:-|$)/.exec(definitionPattern)?.[1] : plan.cluster.spec.clusterVersionRef;
}
