import type { Rule } from '../rule.js';

export const quotaRules: Rule[] = [];
