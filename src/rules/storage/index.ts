import type { Rule } from '../rule.js';

export const storageRules: Rule[] = [];
