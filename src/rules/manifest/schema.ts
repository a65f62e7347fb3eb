import { lostReferences } from '../../analysis/ownership.js';
import { formatPath, samePath } from '../../kubernetes/objects/field-path.js';
import type { ObjectRule } from '../rule.js';

export const schema: ObjectRule = {
  id: 'manifest/schema',
  action: 'deny',
  reads: 'object',
  check({ schemaProblems, plan, operation }) {
    if (schemaProblems.length === 0) return [];
    // version/dropped-reference says more about these than "unknown field" does.
    const explained = plan && operation === 'create' ? lostReferences(plan) : [];
    return schemaProblems
      .filter(({ path }) => !explained.some((lost) => samePath(lost.path, path)))
      .map((problem) => ({ ...problem, subject: formatPath(problem.path), refusedAnyway: true }));
  },
};
