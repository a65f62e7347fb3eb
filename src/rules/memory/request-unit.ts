import { unitsOf } from '../../kubernetes/quantity.js';
import { about, distinct, runningGroups } from '../groups.js';
import type { Finding, Rule, RuleContext } from '../rule.js';
import { MIB } from './limits.js';
import { unitSlip } from './unit.js';

const isTiny = (quantity: string | undefined) => unitsOf(quantity) > 0 && unitsOf(quantity) < MIB;

function* findings({ plan }: RuleContext): Iterable<Finding> {
  for (const entry of runningGroups(plan)) {
    const { resources, paths, title } = entry.group;
    const written = resources?.requests?.memory;
    // With the same slip in the limit, memory/unit has said it.
    if (written === undefined || !isTiny(written) || isTiny(resources?.limits?.memory)) continue;
    const { reading, meant } = unitSlip(written);
    yield {
      ...about(entry, paths.resource('requests', 'memory')),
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
