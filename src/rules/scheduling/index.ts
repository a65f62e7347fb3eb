import type { Rule } from '../rule.js';

export const schedulingRules: Rule[] = [];
