// What the two OceanBase rules share.
import { stemOf } from '../../kubeblocks/patterns.js';
import type { Plan } from '../../kubeblocks/plan.js';
import { perPlan } from '../rule.js';
import { knownGroups, type KnownGroup } from './recognise.js';

export interface Observer extends KnownGroup {
  /** The line of the addon whose scripts start it, which its definition's name tells. */
  addon: '0.7' | '0.8' | '0.9' | '1.0';
}

function addonOf({ component, role }: KnownGroup, plan: Plan): Observer['addon'] {
  if (role.name.endsWith('/ob-bundle')) return '0.7';
  if (role.name.startsWith('ob-ce')) return '0.9';
  const isOldName = /^oceanbase(-repl|\/.*)?$/.test(stemOf(role.name));
  // From 1.0 a bare `oceanbase` is a prefix of `oceanbase-ce`.
  return isOldName && (component.definition ?? !plan.release.atLeast(1, 0)) ? '0.8' : '1.0';
}

export const observers = perPlan((context): Observer[] =>
  knownGroups(context)
    .filter(({ role }) => role.engine.startup === 'oceanbase')
    .map((entry) => ({ ...entry, addon: addonOf(entry, context.plan) })),
);

/** A variable's text: empty when it is not set, and absent when only the running pod can tell. */
export function variable({ group }: Observer, name: string): string | undefined {
  const entry = group.env.get(name);
  if (!entry) return '';
  return entry.value?.includes('$(') ? undefined : entry.value?.trim();
}
