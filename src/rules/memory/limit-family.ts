import type { Limit } from '../../analysis/engines/memory-limits.js';
import { formatBytes } from '../../kubernetes/objects/quantity.js';
import { setTo, type Remedy } from '../fix.js';

/** The limit rules measure one fault, so raising a limit from one of them to the next makes nothing worse. */
export const LIMIT_FAMILY = 'memory/limit';

export function raiseLimit({ path, advised }: Limit): Remedy {
  const value = formatBytes(advised);
  return setTo(path, value, `set the memory limit to ${value}`);
}
