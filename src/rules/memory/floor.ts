import { memoryLimits, readFloor } from '../../analysis/engines/memory-limits.js';
import { evident } from '../fix.js';
import { about, distinct } from '../keys.js';
import type { Finding, Rule, RuleContext } from '../rule.js';
import { LIMIT_FAMILY, raiseLimit } from './limit-family.js';

function* findings(context: RuleContext): Iterable<Finding> {
  for (const limit of memoryLimits(context)) {
    const { role, group, written } = limit;
    if (limit.fatal !== 'floor' || !role?.engine.floor) continue;
    const { title, floor } = role.engine;
    yield {
      ...about(limit, limit.path),
      message: `The memory limit of ${group.title} is ${written}, but ${title} needs ${readFloor(floor).phrase}: ${floor.basis}.`,
      fix: [evident(raiseLimit(limit))],
      severity: limit.severity,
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
