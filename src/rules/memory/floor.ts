import { about, distinct } from '../groups.js';
import type { Finding, Rule, RuleContext } from '../rule.js';
import { LIMIT_FAMILY, memoryLimits, raiseLimit, readFloor } from './limits.js';

function* findings(context: RuleContext): Iterable<Finding> {
  for (const limit of memoryLimits(context)) {
    const { role, group, written } = limit;
    if (limit.fatal !== 'floor' || !role?.engine.floor) continue;
    const { title, floor } = role.engine;
    yield {
      ...about(limit, limit.path),
      message: `The memory limit of ${group.title} is ${written}, but ${title} needs ${readFloor(floor).phrase}: ${floor.basis}.`,
      ...raiseLimit(limit),
      doubt: role.doubt,
    };
  }
}

export const floor: Rule = {
  id: 'memory/floor',
  action: 'deny',
  family: LIMIT_FAMILY,
  check: (context) => distinct(findings(context)),
};
