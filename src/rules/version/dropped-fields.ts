import type { Rule } from '../rule.js';
import { describeDropped, lostReferences } from './dropped.js';
import { isOrphan } from './owner.js';

export const droppedFields: Rule = {
  id: 'version/dropped-fields',
  action: 'warn',
  *check({ plan, schemaProblems }) {
    const dropped = plan.dropped.filter(({ path }) => !schemaProblems.some((each) => each.path === path));
    if (!dropped[0] || lostReferences(plan).length > 0 || isOrphan(plan)) return;
    const { loss, fix } = describeDropped(plan, dropped);
    yield {
      path: dropped[0].path,
      message: `${loss}.`,
      fix,
      excess: dropped.length,
      doubt: plan.conversion === 'unknown' && !dropped.every(({ foreign }) => foreign),
    };
  },
};
