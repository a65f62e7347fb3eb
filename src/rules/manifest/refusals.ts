// What the rules share that predict the API server's answer to the operator.
import type { GroupInPlan } from '../../analysis/groups.js';
import type { Invalid } from '../../kubernetes/objects/validation/checks.js';
import type { Supplied } from '../../plan/objects/supplied.js';
import type { ClaimPlan, Plan } from '../../plan/plan.js';
import type { Finding, RuleContext } from '../rule.js';

/** `what` is the object, such as `the pods of "main"`. */
export function refusal({ path, cause, fix, unsure }: Invalid, what: string, component?: string): Finding {
  const message = `${cause}, so Kubernetes would refuse ${what}.`;
  return { component, subject: cause, path, message, fix, doubt: unsure };
}

/** A snapshot of revision 1 cut these fields from its Clusters, so their old faults would look new. */
export function seesWholeClusters(context: RuleContext): boolean {
  if (context.operation === 'create' || context.state.revision >= 2) return true;
  context.skip('the snapshot is older than this check; take a new one');
  return false;
}

/** Each part of the manifest that gives `field` to any of the groups, once, with the first group that gets it. */
export function* suppliedOnce<Field extends keyof Supplied>(
  groups: GroupInPlan[],
  field: Field,
): Iterable<GroupInPlan & { part: Supplied[Field][number] }> {
  const seen = new Set<object>();
  for (const entry of groups) {
    for (const part of entry.group.supplied[field]) {
      if (!seen.has(part.value)) yield { ...entry, part };
      seen.add(part.value);
    }
  }
}

/** Each claim template that any pod gets, once. */
export function* claimsOnce({ components }: Plan): Iterable<{ component: string; claim: ClaimPlan }> {
  const seen = new Set<object>();
  for (const { name: component, groups } of components) {
    for (const { claims } of groups) {
      for (const claim of claims) {
        if (!seen.has(claim.spec)) yield { component, claim };
        seen.add(claim.spec);
      }
    }
  }
}
