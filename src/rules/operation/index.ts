import type { AnyRule } from '../rule.js';
import { dataLoss } from './data-loss.js';
import { expose } from './expose.js';
import { horizontalScaling } from './horizontal-scaling.js';
import { instance } from './instance.js';
import { phase } from './phase.js';
import { rebuild } from './rebuild.js';
import { requestFields } from './request-fields.js';
import { scaleToZero } from './scale-to-zero.js';
import { switchover } from './switchover.js';
import { templateRemoval } from './template-removal.js';

export const operationRules: AnyRule[] = [
  dataLoss,
  templateRemoval,
  scaleToZero,
  requestFields,
  horizontalScaling,
  expose,
  phase,
  instance,
  switchover,
  rebuild,
];
