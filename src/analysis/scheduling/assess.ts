// The one computation behind every scheduling rule: do the pods fit now, and if not, could they ever?
import type { Taint } from '../../kubernetes/objects/core-kinds.js';
import { AssignedPods } from '../../placement/cluster/assigned-pods.js';
import { nodeTable } from '../../placement/cluster/nodes.js';
import { withPools } from '../../placement/cluster/pools.js';
import { idealOf } from '../../placement/ideal.js';
import { Meter } from '../../placement/meter.js';
import type { World } from '../../placement/problem.js';
import type { Board } from '../../placement/solver/board.js';
import { Solver } from '../../placement/solver/solver.js';
import { perPlan, type Facts } from '../facts.js';
import { runningGroups } from '../groups.js';
import { findFaults, solveFor, type Fault, type Faults, type Inquiry } from './faults.js';
import { ownPodsOf } from './own-pods.js';
import { podsOf, problemOf, unitOf, type Unit } from './units.js';

export type Assessment =
  /** `board` is absent where there was nothing to place. */
  | { outcome: 'fits'; units: Unit[]; board?: Board }
  | { outcome: 'no-nodes'; units: Unit[] }
  | { outcome: 'undecided' }
  | ({ outcome: 'never' | 'not-now'; inquiry: Inquiry } & Faults);

/** The search ran out of steps on some question. */
export function isUndecided(assessment: Assessment): boolean {
  return 'faults' in assessment ? assessment.undecided : assessment.outcome === 'undecided';
}

export function isTransient(taint: Taint, { config }: Facts): boolean {
  return idealOf(config.scheduling.transientTaints).isTransient(taint);
}

/** A Cluster that runs is placed, even if the state does not show its pods. */
function runsUnseen({ plan, state, operation }: Facts): boolean {
  const isRunning = operation === 'audit' && plan.written.status?.phase === 'Running';
  return isRunning && !state.knows('Pod', { namespace: plan.namespace });
}

/**
 * Pods that run may be where no new pod could go, as on a node that was tainted later. A fault is lasting only if it
 * also holds with them left in place.
 */
function holdsAround(staying: AssignedPods, fault: Fault, ideal: Inquiry, waiting: Unit[]): boolean {
  const chosen = waiting.filter(({ group }) => fault.units.some((unit) => unit.group === group));
  const inquiry = { ...ideal, units: waiting, world: { ...ideal.world, assigned: staying } };
  return solveFor(chosen, inquiry).answer === 'impossible';
}

export const assess = perPlan((facts): Assessment => {
  const { plan, state, config } = facts;
  const entries = runningGroups(plan);
  if (entries.length === 0 || runsUnseen(facts)) return { outcome: 'fits', units: [] };
  const existing = state.derive(nodeTable);
  const everyone = AssignedPods.of(state);
  const { staying, leaving, running } = ownPodsOf(facts, everyone, existing);
  const assigned = everyone.without(leaving);
  const waiting = entries.map((entry) => unitOf(entry, facts, running)).filter(({ batches }) => batches.length > 0);

  const solver = new Solver(config.scheduling.searchSteps, facts.budget);
  const problem = problemOf(waiting, waiting, plan);
  const real: World = {
    meter: new Meter(facts.budget),
    state,
    nodes: existing,
    assigned,
    foreign: assigned.without(staying),
  };
  const first = solver.attempt(problem, real);
  if (first.answer === 'fits') return { outcome: 'fits', units: waiting, board: first.board };

  const units = running.size === 0 ? waiting : entries.map((entry) => unitOf(entry, facts));
  const nodes = withPools(existing, config.scheduling.nodePools, podsOf(units));
  if (nodes.nodeInfos.length === 0) return { outcome: 'no-nodes', units: waiting };
  const ideal: Inquiry = {
    plan,
    units,
    solver,
    world: { ...real, nodes, assigned: AssignedPods.NONE, ideal: idealOf(config.scheduling.transientTaints) },
  };
  const lasting = findFaults(ideal);
  const inPlace = running.size === 0 ? undefined : AssignedPods.only(staying);
  const faults = lasting.faults.filter((fault) => !inPlace || holdsAround(inPlace, fault, ideal, waiting));
  if (faults.length > 0) return { outcome: 'never', inquiry: ideal, faults, undecided: lasting.undecided };

  const now: Inquiry = { plan, units: waiting, solver, world: { ...real, nodes } };
  const passing = findFaults(now);
  if (passing.faults.length > 0) {
    return { outcome: 'not-now', inquiry: now, faults: passing.faults, undecided: lasting.undecided };
  }
  return passing.undecided ? { outcome: 'undecided' } : { outcome: 'fits', units: waiting, board: first.board };
});
