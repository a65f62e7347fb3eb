import { memoryLimits } from '../../analysis/engines/memory-limits.js';
import { millisOf } from '../../kubernetes/objects/quantity.js';
import { counted } from '../../util/phrases.js';
import { about, distinct } from '../keys.js';
import type { Rule } from '../rule.js';
import { LIMIT_FAMILY } from './limit-family.js';

/** What Kubernetes takes a tiny quantity for, and what its author probably meant. */
export function unitSlip(written: string): { reading: string; meant: string } {
  const [, number = '', suffix = ''] = /^\+?([\d.]+)(.*)/.exec(written) ?? [];
  const bytes = counted(millisOf(written) / 1000, 'byte');
  if (suffix === 'm') return { reading: `${bytes} ("m" means thousandths)`, meant: `${number}Mi` };
  const unit = suffix === '' && Number(number) <= 64 ? 'Gi' : 'Mi';
  return { reading: bytes, meant: /^(|k|Ki)$/.test(suffix) ? `${number}${unit}` : '1Gi' };
}

export const unit: Rule = {
  id: 'memory/unit',
  action: 'deny',
  family: LIMIT_FAMILY,
  check: (context) =>
    distinct(
      memoryLimits(context)
        .filter(({ fatal }) => fatal === 'unit')
        .map((limit) => {
          const { reading, meant } = unitSlip(limit.written);
          return {
            ...about(limit, limit.path),
            message: `The memory limit of ${limit.group.title} is ${limit.written}, which is ${reading}. No container starts in that.`,
            fix: `write the size with its unit, such as ${meant}.`,
            severity: limit.severity,
          };
        }),
    ),
};
