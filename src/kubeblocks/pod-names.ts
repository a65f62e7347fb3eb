import type { Ordinals } from './cluster.js';
import type { Variant } from './variants.js';

function* ordinalsFrom(given: Ordinals | undefined, first: number): Generator<number> {
  const ranges = [...(given?.ranges ?? []), ...(given?.discrete ?? []).map((start) => ({ start, end: start }))];
  let next = first;
  for (const { start = 0, end = start } of ranges.sort((a, b) => (a.start ?? 0) - (b.start ?? 0))) {
    for (next = Math.max(next, start); next <= end && Number.isSafeInteger(next); next++) yield next;
  }
  for (next = Number.isSafeInteger(next * 2) ? next : 0; ; next++) yield next;
}

/** The names of a variant's pods. `earlier` pods of the workload come before them when ordinals are flat. */
export function podNamesOf({ shards, template, replicas }: Variant, prefix: string, earlier: number): string[] {
  const { spec } = shards;
  const given = (template?.value ?? spec).ordinals;
  const stem = template && !spec.flatInstanceOrdinal ? `${prefix}-${template.value.name}` : prefix;
  const names: string[] = [];
  let toSkip = spec.flatInstanceOrdinal && !given ? earlier : 0;
  if (!given && !spec.offlineInstances) {
    while (names.length < replicas.value) names.push(`${stem}-${toSkip + names.length}`);
    return names;
  }
  const offline = new Set(spec.offlineInstances);
  for (const ordinal of ordinalsFrom(given, 0)) {
    if (names.length >= replicas.value) break;
    const name = `${stem}-${ordinal}`;
    if (!offline.has(name) && toSkip-- <= 0) names.push(name);
  }
  return names;
}
