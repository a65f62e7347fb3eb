// Weighs each memory limit once, so that one that is too small gets one finding: the gravest.
import type { Floor } from '../../config/engines.js';
import { formatBytes, unitsOf } from '../../kubernetes/quantity.js';
import { groupsWithRoles, type RoleGroup } from '../engine/recognise.js';
import { perPlan } from '../rule.js';
import { effectiveHeap, type EffectiveHeap } from './jvm.js';

export const MIB = 1024 ** 2;
/** The limit rules measure one fault, so raising a limit from one of them to the next makes nothing worse. */
export const LIMIT_FAMILY = 'memory/limit';

/** More than any shortfall, so that a limit that cannot start is always worse than one that can. */
const CANNOT_START = 2 ** 50;

export interface Limit extends RoleGroup {
  written: string;
  bytes: number;
  path: string;
  heap?: EffectiveHeap;
  /** The fault that stops it from starting, if any. */
  fatal?: 'unit' | 'floor' | 'heap';
  /** The limit to propose: the recommended one, or else the least that is allowed. */
  advised: number;
  /** How far off it is, on one scale for the whole family. */
  excess: number;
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
    path: group.paths.resource('limits', 'memory'),
    heap,
    fatal,
    advised,
    excess: (fatal ? CANNOT_START + Math.max(MIB, floor, touched) : advised) - bytes,
  };
}

/** The groups whose engine container has a memory limit. Zero is no limit. */
export const memoryLimits = perPlan((context) => {
  const limits: Limit[] = [];
  for (const entry of groupsWithRoles(context)) {
    const written = entry.group.resources?.limits?.memory;
    if (written !== undefined && unitsOf(written) > 0) limits.push(weigh(entry, written));
  }
  return limits;
});

/** The part of a finding that proposes the advised limit. */
export function raiseLimit({ path, advised, excess }: Limit) {
  const value = formatBytes(advised);
  return { fix: `set the memory limit to ${value}.`, suggestion: { path, value }, excess };
}
