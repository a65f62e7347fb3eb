// Sets a Cluster's demand against each limit of each quota in its namespace.
import type { ResourceQuota } from '../../kubernetes/objects.js';
import { amountOf, formatAmount } from '../../kubernetes/quantity.js';
import { mayRunElsewhere } from '../groups.js';
import { perPlan, type RuleContext } from '../rule.js';
import { canonicalKey, demandsOf, resourceOf, type Demand } from './demand.js';
import { inScope, scopeIsUnsure } from './scopes.js';

export interface Charge {
  quota: string;
  /** As the quota writes it. */
  key: string;
  hard: number;
  used: number;
  total: number;
  /** The part of `total` that is not in `used` yet. */
  added: number;
  /** Those that take any of it, the largest first. */
  shares: Share[];
  doubt: boolean;
  format: (amount: number) => string;
}

interface Share {
  demand: Demand;
  each: number;
}

/** The namespace's quotas, in a stable order. One that is there is a fact, even if there may be more. */
export const quotasOf = perPlan(({ plan, state }) =>
  state.list('ResourceQuota', plan.namespace).sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1)),
);

function sharesOf(demands: Demand[], quota: ResourceQuota, key: string): Share[] {
  return demands
    .filter((demand) => demand.each.get(key) && inScope(quota, demand))
    .map((demand) => ({ demand, each: demand.each.get(key) ?? 0 }))
    .sort((a, b) => sumOf([b]) - sumOf([a]));
}

export const sumOf = (shares: Share[]) => shares.reduce((sum, { demand, each }) => sum + demand.count * each, 0);

function charge(quota: ResourceQuota, key: string, context: RuleContext): Charge {
  const { plan, previous } = context;
  const canonical = canonicalKey(key);
  const resource = resourceOf(canonical);
  const shares = sharesOf(demandsOf(context), quota, canonical);
  const total = sumOf(shares);
  const held = shares.reduce((sum, { demand }) => sum + (demand.held?.(canonical) ?? 0), 0);
  const before = previous ? sumOf(sharesOf(demandsOf({ ...context, plan: previous }), quota, canonical)) : 0;
  return {
    quota: quota.metadata.name,
    key,
    hard: amountOf(resource, quota.spec.hard?.[key]),
    used: amountOf(resource, quota.status.used?.[key]),
    total,
    added: total - Math.max(held, before),
    shares,
    doubt: mayRunElsewhere(plan) || shares.some(({ demand }) => scopeIsUnsure(quota, demand)),
    format: (amount) => formatAmount(resource, amount),
  };
}

export const chargesOf = perPlan((context) =>
  quotasOf(context).flatMap((quota) => Object.keys(quota.spec.hard ?? {}).map((key) => charge(quota, key, context))),
);
