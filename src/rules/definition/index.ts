import type { Rule } from '../rule.js';

export const definitionRules: Rule[] = [];
