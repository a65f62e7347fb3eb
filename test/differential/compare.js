// Sets kbguard's verdict beside what the scheduler did.
import { verdictOf } from '../support/judging.js';

// Warnings that do not say "these pods will not be placed", and so may stand beside any outcome.
const ADVICE = ['scheduling/spreads-nothing'];

/** In the order of the table's columns. A trial has exactly one. */
export const OUTCOMES = [
  'placed, silent',
  'placed, warned',
  'pending, denied',
  'pending, warned',
  'greedy misses',
  'false denials',
  'false warnings',
  'misses',
];
const FAULTS = ['false denials', 'false warnings', 'misses'];

const isScheduling = ({ rule }) => rule.startsWith('scheduling/');

function outcomeOf({ pending, placeable, placeableAtBest }, { allowed, findings }) {
  const warnings = findings.filter(isScheduling);
  const foresees = warnings.some(({ rule }) => !ADVICE.includes(rule));
  // A denial says "never", so it is false even if the pods would fit only on empty, healthy nodes.
  if (!allowed && (pending === 0 || placeable || placeableAtBest)) return 'false denials';
  if (pending === 0 || placeable) {
    if (foresees) return 'false warnings';
    if (pending > 0) return 'greedy misses';
    return warnings.length > 0 ? 'placed, warned' : 'placed, silent';
  }
  if (!foresees) return 'misses';
  return warnings.some(({ action }) => action === 'deny') ? 'pending, denied' : 'pending, warned';
}

export function compare(trial) {
  const verdict = verdictOf(trial.cluster, {
    old: trial.oldCluster,
    config: trial.config,
    objects: [...trial.objects, ...trial.kubeblocks],
  });
  const outcome = outcomeOf(trial, verdict);
  return {
    trial,
    verdict,
    outcome,
    ranOut: verdict.skipped.some(isScheduling),
    // A search that differs from the scheduler cannot vouch for its greedy misses.
    failed: FAULTS.includes(outcome) || Boolean(trial.surprise),
  };
}

export function explain({ trial, verdict, outcome }) {
  const found = trial.placeable ? 'a placement' : trial.placeableAtBest ? 'one only on empty, healthy nodes' : 'none';
  return [
    `Seed ${trial.seed} (${trial.filters.join(' + ')}; KubeBlocks ${trial.release}) counts under "${outcome}"`,
    ...trial.steps.map((step) => `  scheduler: ${step}`),
    `  exhaustive search: found ${found}`,
    ...(trial.surprise ? [`  exhaustive search: its filters differ from the scheduler's at ${trial.surprise}`] : []),
    ...verdict.findings.map(({ action, rule, message, fix }) => `  kbguard: ${action} ${rule}: ${message} Fix: ${fix}`),
    ...verdict.skipped.map(({ rule, reason }) => `  kbguard: skipped ${rule}: ${reason}`),
  ].join('\n');
}
