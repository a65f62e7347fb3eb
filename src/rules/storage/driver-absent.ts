import type { StorageClass } from '../../kubernetes/objects.js';
import type { ClusterState } from '../../state/cluster-state.js';
import { ANY_DRIVER, NODES_BY_DRIVER } from '../indexes.js';
import type { Rule } from '../rule.js';
import { awaitedClasses, claimsPhrase, classPathOf } from './claims.js';
import { csiDriverOf } from './provisioners.js';

export function lacksDriver(storageClass: StorageClass, state: ClusterState): boolean {
  const driver = csiDriverOf(storageClass, state);
  if (driver === undefined || !state.knows('CSINode')) return false;
  const nodes = state.index(NODES_BY_DRIVER);
  // Every kubelet makes a CSINode. With none there are no nodes yet, which says nothing of the driver.
  return nodes.has(ANY_DRIVER) && !nodes.has(driver);
}

export const driverAbsent: Rule = {
  id: 'storage/driver-absent',
  action: 'warn',
  *check(context) {
    for (const { claim, uses, unbound } of awaitedClasses(context)) {
      const { storageClass, className } = claim;
      const driver = storageClass && csiDriverOf(storageClass, context.state);
      if (!driver || !context.needs('CSINode') || !lacksDriver(storageClass, context.state)) continue;
      yield {
        subject: className,
        path: classPathOf(claim),
        message: `The class "${className}" of ${claimsPhrase(uses)} needs the CSI driver ${driver}, which is registered on no node. The pods cannot start until it is.`,
        fix: 'have the driver installed or repaired, or set storageClassName to another class.',
        excess: unbound,
      };
    }
  },
};
