import type { AnyRule } from '../rule.js';
import { buffer } from './buffer.js';
import { floor } from './floor.js';
import { heapHeadroom } from './heap-headroom.js';
import { heap } from './heap.js';
import { noLimit } from './no-limit.js';
import { recommended } from './recommended.js';
import { requestUnit } from './request-unit.js';
import { unit } from './unit.js';

export const memoryRules: AnyRule[] = [unit, floor, heap, recommended, heapHeadroom, noLimit, requestUnit, buffer];
