import type { Ordinals } from '../../kubeblocks/api/cluster.js';
import type { PlannedPod } from '../plan.js';
import type { Planning } from '../planning.js';
import type { Variant } from './variants.js';

function* ordinalsFrom(given: Ordinals | undefined, first: number): Generator<number> {
  const ranges = [...(given?.ranges ?? []), ...(given?.discrete ?? []).map((start) => ({ start, end: start }))];
  let next = first;
  for (const { start = 0, end = start } of ranges.sort((a, b) => (a.start ?? 0) - (b.start ?? 0))) {
    for (next = Math.max(next, start); next <= end && Number.isSafeInteger(next); next++) yield next;
  }
  for (next = Number.isSafeInteger(next * 2) ? next : 0; ; next++) yield next;
}

/** What follows the workload's name in the names of a variant's pods. `earlier` pods of the workload come before them when ordinals are flat. */
function podSuffixesOf({ shards, template, replicas }: Variant, earlier: number, prefix: string): string[] {
  const { spec } = shards;
  const given = (template?.value ?? spec).ordinals;
  const stem = template && !spec.flatInstanceOrdinal ? `-${template.value.name}` : '';
  const offline = new Set(spec.offlineInstances);
  const suffixes: string[] = [];
  let toSkip = spec.flatInstanceOrdinal && !given ? earlier : 0;
  for (const ordinal of ordinalsFrom(given, 0)) {
    if (suffixes.length >= replicas.value) break;
    const suffix = `${stem}-${ordinal}`;
    if (!offline.has(prefix + suffix) && toSkip-- <= 0) suffixes.push(suffix);
  }
  return suffixes;
}

/** One group's pods, workload by workload. */
export function planPods(planning: Planning, variant: Variant, earlier: number): PlannedPod[] {
  return variant.shards.workloads.flatMap((workload) => {
    const prefix = `${planning.name}-${workload}`;
    return podSuffixesOf(variant, earlier, prefix).map((suffix) => ({ name: prefix + suffix, workload, suffix }));
  });
}
