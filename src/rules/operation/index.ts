import type { AnyRule } from '../rule.js';

export const operationRules: AnyRule[] = [];
