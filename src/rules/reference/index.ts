import type { Rule } from '../rule.js';
import { nodePort } from './node-port.js';
import { runtimeClass } from './runtime-class.js';
import { scheduler } from './scheduler.js';
import { serviceAccount } from './service-account.js';
import { serviceRef } from './service-ref.js';
import { serviceSelector } from './service-selector.js';
import { serviceTarget } from './service-target.js';

export const referenceRules: Rule[] = [
  serviceRef,
  serviceTarget,
  serviceSelector,
  serviceAccount,
  runtimeClass,
  scheduler,
  nodePort,
];
