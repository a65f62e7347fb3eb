import type { Rule } from '../rule.js';
import { evenQuorum } from './even-quorum.js';
import { knownIssue } from './known-issue.js';
import { oceanbaseTenant } from './oceanbase-tenant.js';
import { oceanbaseZones } from './oceanbase-zones.js';
import { otherEngine } from './other-engine.js';
import { peerDeadlock } from './peer-deadlock.js';
import { recommendedSize } from './recommended-size.js';
import { majorVersion, scaling, tls } from './unsupported.js';

export const engineRules: Rule[] = [
  otherEngine,
  majorVersion,
  scaling,
  tls,
  peerDeadlock,
  oceanbaseZones,
  oceanbaseTenant,
  knownIssue,
  evenQuorum,
  recommendedSize,
];
