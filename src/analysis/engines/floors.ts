// Which floor holds for a group: the most particular one that its settings do not lift.
import type { Floor } from '../../config/engines.js';
import { unitsOf } from '../../kubernetes/objects/quantity.js';
import type { EffectiveHeap } from './jvm.js';
import type { RoleGroup } from './roles.js';

/** Holds for any program. CRI-O asks 12Mi by default, and containerd has no figure of its own. */
export const CONTAINER_FLOOR: Floor = {
  size: '6Mi',
  basis: 'Docker refuses less, because runc takes about that much to start one',
};

/** The smallest limit that a floor allows, in bytes, and the same in words. */
export function readFloor(floor: Floor | undefined): { least: number; phrase: string } {
  const text = String(floor?.size ?? 0);
  return text.startsWith('>')
    ? { least: unitsOf(text.slice(1)) + 1, phrase: `more than ${text.slice(1)}` }
    : { least: unitsOf(text), phrase: `at least ${text}` };
}

export function floorFor({ component: { spec }, role }: RoleGroup, bytes: number, heap?: EffectiveHeap): Floor {
  // Under the container's floor, it no longer matters which role is meant.
  if (!role || (role.doubt && bytes < readFloor(CONTAINER_FLOOR).least)) return CONTAINER_FLOOR;
  const tuned = {
    'custom-heap': heap?.custom,
    'custom-config': Boolean(spec.configs?.length) || spec.userResourceRefs !== undefined,
  };
  // A size of 0 is never lifted, so that it switches off the floors beneath it too.
  const holds = (floor?: Floor) => floor && (!readFloor(floor).least || !floor.except?.some((why) => tuned[why]));
  const { floor, measuredFloor, runtimeFloor } = role.engine;
  return [floor, measuredFloor, runtimeFloor].find(holds) ?? CONTAINER_FLOOR;
}
