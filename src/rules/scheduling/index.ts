import type { Rule } from '../rule.js';
import { neverFits } from './never-fits.js';
import { notNow } from './not-now.js';
import { spreadsNothing } from './spreads-nothing.js';

export const schedulingRules: Rule[] = [...neverFits, notNow, spreadsNothing];
