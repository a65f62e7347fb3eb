// From what a rule reported to what it does: the configured action, less for doubt or an excuse, or a waiver.
import type { Action, Config } from '../config/config.js';
import type { Finding, RuleId } from '../rules/rule.js';
import { weakest } from './actions.js';
import type { JudgedFinding } from './verdict.js';
import { waiverOf, type Waivable } from './waivers.js';

export interface Case {
  rule: RuleId;
  configured: Exclude<Action, 'off'>;
  finding: Finding;
  /** Why it may not deny this request, as the end of a sentence. */
  excuse?: string;
}

export function decide({ rule, configured, finding, excuse }: Case, target: Waivable, config: Config): JudgedFinding {
  const { path, message, fix, suggestion, doubt } = finding;
  const judged = { rule, path, message, fix, ...(suggestion && { suggestion }) };
  const waiver = waiverOf(rule, target, config);
  if (waiver && 'granted' in waiver) return { ...judged, action: 'audit', waived: { reason: waiver.granted } };
  const action = doubt || excuse ? weakest(configured, 'warn') : configured;
  const notes = [excuse && !doubt && configured === 'deny' && `Not denied, because ${excuse}.`, waiver?.refused];
  return { ...judged, action, message: [message, ...notes].filter(Boolean).join(' ') };
}
