import type { Rule } from '../rule.js';
import { exceeded } from './exceeded.js';
import { limitRange } from './limit-range.js';
import { remaining } from './remaining.js';
import { together } from './together.js';
import { unstated } from './unstated.js';

export const quotaRules: Rule[] = [limitRange, unstated, exceeded, remaining, together];
