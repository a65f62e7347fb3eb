import type { ComponentDefinition } from '../../kubeblocks/definitions.js';
import type { ComponentPlan, Plan } from '../../kubeblocks/plan.js';
import { counted, quoted } from '../../text/phrases.js';
import type { Finding, Rule, RuleContext } from '../rule.js';
import { isOrphan } from '../version/owner.js';
import { noteUnknown } from './unresolved.js';

const DEFAULT_LIMIT = { minReplicas: 1, maxReplicas: 16_384 };

/** The allowed count nearest to `replicas`. */
function nearestAllowed(replicas: number, { spec }: ComponentDefinition, plan: Plan): number {
  const { minReplicas = 0, maxReplicas = Infinity } =
    spec.replicasLimit ?? (plan.release.atLeast(0, 9, 1) ? DEFAULT_LIMIT : {});
  return Math.min(Math.max(replicas, minReplicas), maxReplicas);
}

function faultOf(
  { plan, opsRequest }: RuleContext,
  planned: ComponentPlan,
  definition: ComponentDefinition,
): Finding | undefined {
  const { name: component, spec, implied, candidates } = planned;
  const allowed = nearestAllowed(spec.replicas, definition, plan);
  if (allowed === spec.replicas || spec.replicas < 0) return undefined;
  const bound = allowed > spec.replicas ? 'at least' : 'at most';
  const common = {
    component,
    subject: bound,
    excess: Math.abs(allowed - spec.replicas),
    // The default limit came with 0.9.1, and a wide pattern may have been meant for another of its definitions.
    doubt:
      (!definition.spec.replicasLimit && !plan.release.certain) ||
      candidates.some((each) => nearestAllowed(spec.replicas, each, plan) === spec.replicas),
  };
  const limit = `${definition.metadata.name} takes ${bound} ${allowed}`;
  if (implied) {
    const message = `The topology includes ${quoted(component)}, which the manifest leaves out. The operator adds it with 0 replicas and stops, because ${limit}.`;
    return {
      ...common,
      path: 'spec.topology',
      message,
      fix: `add ${quoted(component)} to componentSpecs, or choose a topology without it.`,
    };
  }
  const path = `${planned.path}.replicas`;
  const stop = opsRequest ? 'use a Stop request' : 'set "stop: true"';
  return {
    ...common,
    path,
    message: `${quoted(component)} would have ${counted(spec.replicas, 'replica')}, but its definition ${limit}.`,
    fix: `set replicas to ${bound} ${allowed}${spec.replicas === 0 && plan.release.atLeast(0, 9, 1) ? `; to stop it, ${stop}` : ''}.`,
    suggestion: { path, value: allowed },
  };
}

export const replicasLimit: Rule = {
  id: 'definition/replicas-limit',
  action: 'deny',
  *check(context) {
    noteUnknown(context);
    if (isOrphan(context.plan)) return;
    for (const planned of context.plan.components) {
      // Legacy components have no limit, and a sharding without shards has no component to limit.
      if (!planned.definition || !planned.definitionPattern || planned.sharding?.spec.shards === 0) continue;
      const fault = faultOf(context, planned, planned.definition);
      if (fault) yield fault;
    }
  },
};
