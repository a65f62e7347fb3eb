import type { Rule } from '../rule.js';
import { floor } from './floor.js';
import { heapHeadroom } from './heap-headroom.js';
import { heap } from './heap.js';
import { noLimit } from './no-limit.js';
import { recommended } from './recommended.js';
import { requestUnit } from './request-unit.js';
import { unit } from './unit.js';

export const memoryRules: Rule[] = [unit, floor, heap, recommended, heapHeadroom, noLimit, requestUnit];
