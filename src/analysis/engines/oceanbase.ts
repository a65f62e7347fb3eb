// What the two OceanBase rules share.
import { stemOf } from '../../kubeblocks/api/patterns.js';
import { likely } from '../../kubeblocks/releases/release.js';
import type { Plan } from '../../plan/plan.js';
import { variableOf } from '../../plan/pods/workloads.js';
import { perPlan } from '../facts.js';
import { knownGroups, type KnownGroup } from './roles.js';

export interface Observer extends KnownGroup {
  /** The line of the addon whose scripts start it, which its definition's name tells. */
  addon: '0.7' | '0.8' | '0.9' | '1.0';
}

function addonOf({ component, role }: KnownGroup, plan: Plan): Observer['addon'] {
  if (role.name.endsWith('/ob-bundle')) return '0.7';
  if (role.name.startsWith('ob-ce')) return '0.9';
  const isOldName = /^oceanbase(-repl|\/.*)?$/.test(stemOf(role.name));
  // From 1.0 a bare `oceanbase` is a prefix of `oceanbase-ce`.
  return isOldName && (component.definition ?? !likely(plan.release, 'addonsVersionTheirDefinitionNames'))
    ? '0.8'
    : '1.0';
}

export const observers = perPlan((facts): Observer[] =>
  knownGroups(facts)
    .filter(({ role }) => role.engine.startup === 'oceanbase')
    .map((entry) => ({ ...entry, addon: addonOf(entry, facts.plan) })),
);

/** A variable's text: empty when it is not set, and absent when only the running pod can tell. */
export function variable({ group }: Observer, name: string): string | undefined {
  const entry = variableOf(group, name);
  if (!entry) return '';
  return entry.value?.includes('$(') ? undefined : entry.value?.trim();
}
