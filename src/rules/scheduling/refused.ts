// Pods with an invalid constraint never reach the scheduler. The manifest policy says why.
import type { Plan } from '../../kubeblocks/plan.js';
import { invalidConstraints } from '../manifest/scheduling-fields.js';
import type { RuleContext } from '../rule.js';
import type { Fault } from './faults.js';
import { titlesOf } from './wording.js';

function isRefusedIn(plan: Plan, { units }: Fault): boolean {
  const { components } = invalidConstraints({ plan });
  return units.some(({ component }) => components.has(component.name));
}

/** Whether a fault is about such pods. It is then noted as skipped, since it may go with the invalid field. */
export function restsOnInvalidField(fault: Fault, context: RuleContext): boolean {
  const isRefused = isRefusedIn(context.plan, fault);
  if (isRefused) context.skip(`an invalid scheduling field hides where the pods of ${titlesOf(fault.units)} can go`);
  return isRefused;
}

/** An update that mends such a field only uncovers the fault, and makes nothing worse. */
export function wasHidden(fault: Fault, { previous }: RuleContext): boolean {
  return previous !== undefined && isRefusedIn(previous, fault);
}
