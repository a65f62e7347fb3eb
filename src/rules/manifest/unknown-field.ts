import type { ObjectRule } from '../rule.js';
import { refusals } from './schema.js';

export const unknownField: ObjectRule = {
  id: 'manifest/unknown-field',
  action: 'deny',
  onlyWith: ['schemaProblem'],
  reads: 'object',
  check: (context) => refusals(context, 'unknown-field'),
};
