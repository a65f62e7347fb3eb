// A start is never denied. So whatever is written while a component is stopped has to be judged then, as it would run.
import { samePlan } from '../plan/changes.js';
import type { ComponentPlan, Plan } from '../plan/plan.js';

const NO_VARIABLES = new Map<string, never>();

const running = (component: ComponentPlan): ComponentPlan => ({ ...component, stopped: false });

function withComponents(plan: Plan, components: ComponentPlan[]): Plan {
  return { ...plan, components };
}

/** Whether anything but `stop` differs for a component, in it or in the fields of the Cluster that it inherits. */
function isEdited(now: ComponentPlan, before: ComponentPlan | undefined, plan: Plan, previous: Plan | undefined) {
  if (!before || !previous) return true;
  const alone = (whole: Plan, component: ComponentPlan) =>
    withComponents(whole, [{ ...component, spec: { ...component.spec, stop: undefined } }]);
  return !samePlan(alone(plan, now), alone(previous, before), NO_VARIABLES);
}

/** Both plans, with each stopped component that is new or edited taken to be running in both. */
export function asIfRunning(plan: Plan, previous: Plan | undefined): { plan: Plan; previous: Plan | undefined } {
  const isStopped = ({ stopped }: ComponentPlan) => stopped;
  if (!plan.components.some(isStopped) && !previous?.components.some(isStopped)) return { plan, previous };
  const stored = new Map(previous?.components.map((component) => [component.name, component]));
  const edited = new Set(
    plan.components
      .filter(
        (now) => (now.stopped || stored.get(now.name)?.stopped) && isEdited(now, stored.get(now.name), plan, previous),
      )
      .map(({ name }) => name),
  );
  const woken = (whole: Plan) =>
    withComponents(
      whole,
      whole.components.map((each) => (edited.has(each.name) ? running(each) : each)),
    );
  return { plan: woken(plan), previous: previous && woken(previous) };
}
