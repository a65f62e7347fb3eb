// The pod labels that affinity terms and spread constraints look at.
import { REQUIRED, type PodAffinityTerm } from '../../kubernetes/objects/pod-spec.js';
import { requirementsOf } from '../../placement/selectors.js';
import type { PodGroup } from '../../plan/plan.js';
import { perPlan } from '../facts.js';
import { runningGroups } from '../groups.js';

export interface SelectedLabels {
  keys: Set<string>;
  values: Set<string>;
  /** Some term compares with the pod's own value of a label, through `matchLabelKeys` or `mismatchLabelKeys`. */
  byOwnValue: boolean;
}

type Term = Pick<PodAffinityTerm, 'topologyKey' | 'labelSelector' | 'matchLabelKeys' | 'mismatchLabelKeys'>;

function termsOf({ pod: { affinity, topologySpreadConstraints = [] } }: PodGroup): Term[] {
  return [
    ...(affinity?.podAffinity?.[REQUIRED] ?? []),
    ...(affinity?.podAntiAffinity?.[REQUIRED] ?? []),
    ...topologySpreadConstraints,
  ];
}

export function topologyKeysOf(entries: readonly { group: PodGroup }[]): string[] {
  return [...new Set(entries.flatMap(({ group }) => termsOf(group)))].map(({ topologyKey }) => topologyKey);
}

export function selectedBy(groups: PodGroup[]): SelectedLabels {
  const selected: SelectedLabels = { keys: new Set(), values: new Set(), byOwnValue: false };
  for (const { labelSelector = {}, matchLabelKeys = [], mismatchLabelKeys = [] } of new Set(groups.flatMap(termsOf))) {
    for (const { key, values = [] } of requirementsOf(labelSelector)) {
      selected.keys.add(key);
      for (const value of values) selected.values.add(value);
    }
    for (const key of [...matchLabelKeys, ...mismatchLabelKeys]) {
      selected.keys.add(key);
      selected.byOwnValue = true;
    }
  }
  return selected;
}

export const selectedInPlan = perPlan(({ plan }) => selectedBy(runningGroups(plan).map(({ group }) => group)));
