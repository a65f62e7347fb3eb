import { formatBytes } from '../../kubernetes/quantity.js';
import { about, distinct } from '../groups.js';
import type { Finding, Rule, RuleContext } from '../rule.js';
import { capacityOf, claimUses, isBound, mayBeMismatched, requestOf, sizeOf, type ClaimUse } from './claims.js';

interface Growth {
  className?: string;
  from: number;
  proven: boolean;
}

/** The volumes that would have to grow. Each keeps the class that it was made with. */
function growths({ claim, existing, assumed, before }: ClaimUse): Growth[] {
  const found: Growth[] = existing
    .filter((held) => isBound(held) && claim.bytes > requestOf(held))
    .map((held) => ({
      className: held.spec.storageClassName,
      from: requestOf(held),
      proven: claim.bytes > capacityOf(held),
    }));
  if (assumed > 0 && before?.className && claim.bytes > before.bytes) {
    found.push({ className: before.className, from: before.bytes, proven: false });
  }
  return found;
}

function* findings(context: RuleContext): Iterable<Finding> {
  if (!context.previous) return;
  for (const use of claimUses(context)) {
    const { claim, group } = use;
    for (const { className, from, proven } of growths(use)) {
      const storageClass = className ? context.state.get('StorageClass', className) : undefined;
      if (storageClass?.allowVolumeExpansion || (className && !storageClass && !context.needs('StorageClass')))
        continue;
      const obstacle = className
        ? `their class "${className}" ${storageClass ? 'does not allow expansion' : 'does not exist'}`
        : 'they have no class to expand them';
      const value = formatBytes(from);
      yield {
        ...about(use, claim.sizePath, claim.name),
        message: `The volumes "${claim.name}" of ${group.title} would grow from ${value} to ${sizeOf(claim)}, but ${obstacle}.`,
        fix: `keep the size at ${value}${storageClass ? ', or have allowVolumeExpansion set on the class if its driver can expand' : ''}.`,
        suggestion: { path: claim.sizePath, value },
        excess: claim.bytes - from,
        doubt: !proven || mayBeMismatched(use),
      };
    }
  }
}

export const expansion: Rule = {
  id: 'storage/expansion',
  action: 'deny',
  check: (context) => distinct(findings(context)),
};
