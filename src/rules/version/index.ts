import type { Rule } from '../rule.js';

export const versionRules: Rule[] = [];
