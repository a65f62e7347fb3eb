import { APPS_V1ALPHA1 } from '../../kubeblocks/labels.js';
import type { Plan } from '../../kubeblocks/plan.js';
import { distinct, groupsBefore, hasStarted, membersOf, replicasPath } from '../groups.js';
import type { Finding, Rule, RuleContext } from '../rule.js';
import { knownGroups, type KnownGroup } from './recognise.js';

function startsInOrder({ component, role }: KnownGroup, plan: Plan): boolean {
  // The old ClusterDefinition's script does not wait.
  if (plan.mode === 'legacy' && !component.spec.componentDef) return false;
  if (component.definition) return component.startsInParallel === false;
  // In a v1 manifest the same name is a prefix of the mended definition.
  const isBareName = component.spec.componentDef === role.name && !/\d/.test(role.name);
  return isBareName && plan.written.apiVersion === APPS_V1ALPHA1 && !plan.release.atLeast(1, 0);
}

function* findings(context: RuleContext): Iterable<Finding> {
  const { plan, previous } = context;
  for (const entry of knownGroups(context)) {
    const { component, group, role } = entry;
    const members = membersOf(component.groups, group);
    if (role.engine.startup !== 'waits-for-peers' || members < 2 || !startsInOrder(entry, plan)) continue;
    const membersBefore = membersOf(groupsBefore(previous, component));
    if (members <= membersBefore && hasStarted(previous)) continue;
    const scalesOut = members > membersBefore && (membersBefore === 1 || (membersBefore > 1 && hasStarted(previous)));
    const path = replicasPath(entry);
    const value = scalesOut ? membersBefore : 1;
    yield {
      component: component.name,
      path,
      message:
        `The ${members} replicas of "${component.name}" ${scalesOut ? 'may' : 'would'} deadlock: each ${role.engine.title} pod waits for all ` +
        `its peers before it starts, and the definition "${role.name}" creates a pod only once the last is ready.`,
      fix: `set replicas to ${value}, or use a definition with podManagementPolicy: Parallel, as the 1.0 addons have.`,
      suggestion: { path, value },
      excess: members - 1,
      doubt: role.doubt || scalesOut,
    };
  }
}

export const peerDeadlock: Rule = {
  id: 'engine/peer-deadlock',
  action: 'deny',
  check: (context) => distinct(findings(context)),
};
