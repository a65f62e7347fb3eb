import type { Rule } from '../rule.js';

export const engineRules: Rule[] = [];
