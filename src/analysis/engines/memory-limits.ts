// Weighs each memory limit once, so that one that is too small gets one finding: the gravest.
import type { Floor } from '../../config/engines.js';
import type { FieldPath } from '../../kubernetes/objects/field-path.js';
import { unitsOf } from '../../kubernetes/objects/quantity.js';
import { resourcePath } from '../../plan/pods/workloads.js';
import type { Severity } from '../../util/severity.js';
import { perPlan } from '../facts.js';
import { effectiveHeap, type EffectiveHeap } from './jvm.js';
import { groupsWithRoles, type RoleGroup } from './roles.js';

export const MIB = 1024 ** 2;

export interface Limit extends RoleGroup {
  written: string;
  bytes: number;
  path: FieldPath;
  heap?: EffectiveHeap;
  /** The fault that stops it from starting, if any. */
  fatal?: 'unit' | 'floor' | 'heap';
  /** The limit to propose: the recommended one, or else the least that is allowed. */
  advised: number;
  /** A limit that cannot start is worse than any that can; after that, the bytes that it is short. */
  severity: Severity;
}

/** The smallest limit that a floor allows, in bytes, and the same in words. */
export function readFloor(floor: Floor | undefined): { least: number; phrase: string } {
  const text = String(floor?.size ?? 0);
  return text.startsWith('>')
    ? { least: unitsOf(text.slice(1)) + 1, phrase: `more than ${text.slice(1)}` }
    : { least: unitsOf(text), phrase: `at least ${text}` };
}

function isLifted({ component: { spec }, role }: RoleGroup, heap: EffectiveHeap | undefined): boolean {
  const configured = Boolean(spec.configs?.length) || spec.userResourceRefs !== undefined;
  return role?.engine.floor?.except?.some((reason) => (reason === 'custom-heap' ? heap?.custom : configured)) ?? false;
}

function weigh(entry: RoleGroup, written: string): Limit {
  const { component, group, role } = entry;
  const engine = role?.engine;
  const bytes = unitsOf(written);
  const heap = engine?.heap && effectiveHeap(entry, engine.heap, bytes);
  const { least } = readFloor(engine?.floor);
  const floor = isLifted(entry, heap) ? 0 : least;
  const touched = heap?.preTouch ? (heap.initial ?? 0) : 0;
  let fatal: Limit['fatal'];
  if (bytes < MIB) fatal = 'unit';
  else if (bytes < floor) fatal = 'floor';
  else if (touched >= bytes) fatal = 'heap';
  const advised = Math.max(unitsOf(String(engine?.recommended?.size ?? 0)), Math.ceil(least / MIB) * MIB, MIB);
  return {
    component,
    group,
    role,
    written,
    bytes,
    path: resourcePath(group, 'limits', 'memory'),
    heap,
    fatal,
    advised,
    severity: fatal ? [1, Math.max(MIB, floor, touched) - bytes] : [0, advised - bytes],
  };
}

/** The groups whose engine container has a memory limit. Zero is no limit. */
export const memoryLimits = perPlan((facts) => {
  const limits: Limit[] = [];
  for (const entry of groupsWithRoles(facts)) {
    const written = entry.group.resources?.limits?.memory;
    if (written !== undefined && unitsOf(written) > 0) limits.push(weigh(entry, written));
  }
  return limits;
});
