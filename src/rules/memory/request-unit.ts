import { MIB } from '../../analysis/engines/memory-limits.js';
import { runningGroups } from '../../analysis/groups.js';
import { unitsOf } from '../../kubernetes/objects/quantity.js';
import { resourcePath } from '../../plan/pods/workloads.js';
import { about, distinct } from '../keys.js';
import type { Finding, Rule, RuleContext } from '../rule.js';
import { unitSlip } from './unit.js';

const isTiny = (quantity: string | undefined) => unitsOf(quantity) > 0 && unitsOf(quantity) < MIB;

function* findings({ plan }: RuleContext): Iterable<Finding> {
  for (const entry of runningGroups(plan)) {
    const { group } = entry;
    const { resources, title } = group;
    const written = resources?.requests?.memory;
    // With the same slip in the limit, memory/unit has said it.
    if (written === undefined || !isTiny(written) || isTiny(resources?.limits?.memory)) continue;
    const { reading, meant } = unitSlip(written);
    yield {
      ...about(entry, resourcePath(group, 'requests', 'memory')),
      message: `The memory request of ${title} is ${written}, which is ${reading}, so its node reserves nothing for it.`,
      fix: `write the size with its unit, such as ${meant}.`,
    };
  }
}

export const requestUnit: Rule = {
  id: 'memory/request-unit',
  action: 'warn',
  check: (context) => distinct(findings(context)),
};
