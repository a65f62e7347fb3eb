import type { Rule } from '../rule.js';

export const limits: Rule = {
  id: 'manifest/limits',
  action: 'deny',
  reads: 'size',
  *check({ plan: { exceededLimit } }) {
    if (!exceededLimit) return;
    const { what, path, count, limit } = exceededLimit;
    yield {
      subject: what,
      path,
      message: `${count} ${what} is more than kbguard's limit of ${limit}, so nothing else was checked.`,
      fix: `use at most ${limit} ${what}.`,
      severity: count - limit,
    };
  },
};
