import type { AnyRule } from '../rule.js';
import { backupRepo } from './backup-repo.js';
import { backup } from './backup.js';
import { hostPort } from './host-port.js';
import { nodePort } from './node-port.js';
import { runtimeClass } from './runtime-class.js';
import { scheduler } from './scheduler.js';
import { serviceAccount } from './service-account.js';
import { serviceRef } from './service-ref.js';
import { serviceSelector } from './service-selector.js';
import { serviceTarget } from './service-target.js';

export const referenceRules: AnyRule[] = [
  serviceRef,
  serviceTarget,
  serviceSelector,
  serviceAccount,
  runtimeClass,
  scheduler,
  nodePort,
  hostPort,
  backup,
  backupRepo,
];
