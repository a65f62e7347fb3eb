import type { Rule } from '../rule.js';
import { lostReferences } from '../version/dropped.js';

export const schema: Rule = {
  id: 'manifest/schema',
  action: 'deny',
  judges: 'request',
  check({ schemaProblems, plan, operation }) {
    if (schemaProblems.length === 0) return [];
    // version/dropped-reference says more about these than "unknown field" does.
    const explained = operation === 'create' ? lostReferences(plan).map(({ path }) => path) : [];
    return schemaProblems
      .filter(({ path }) => !explained.includes(path))
      .map((problem) => ({ ...problem, subject: problem.path, refusedAnyway: true }));
  },
};
