import type { Rule } from '../rule.js';

export const limits: Rule = {
  id: 'manifest/limits',
  action: 'deny',
  judges: 'size',
  *check({ plan: { excess } }) {
    if (!excess) return;
    const { what, path, count, limit } = excess;
    yield {
      subject: what,
      path,
      message: `${count} ${what} is more than kbguard's limit of ${limit}, so nothing else was checked.`,
      fix: `use at most ${limit} ${what}.`,
      excess: count - limit,
    };
  },
};
