import type { Heap } from '../../config/engines.js';
import type { FieldPath } from '../../kubernetes/objects/field-path.js';
import { variableOf } from '../../plan/pods/workloads.js';
import { heapOptions } from '../../util/jvm-options.js';
import type { GroupInPlan } from '../groups.js';

export interface JvmHeap {
  /** In bytes; absent when the options leave it to the JVM or the image. */
  initial?: number;
  max?: number;
  /** The MaxRAMPercentage that `max` came from. */
  percentage?: number;
  preTouch: boolean;
}

const SUFFIXES = ' kmgt';

/** Unlike Kubernetes', the JVM's suffixes are binary in either case. */
function jvmBytes(text: string): number | undefined {
  const [, digits, suffix = ''] = /^(\d+)([kmgt]?)$/.exec(text.toLowerCase()) ?? [];
  return digits === undefined ? undefined : Number(digits) * 1024 ** SUFFIXES.indexOf(suffix);
}

/** The heap that JVM options give in a container of `limit` bytes. The last repeat of a flag wins. */
export function parseHeap(options: string, limit: number): JvmHeap {
  const heap: JvmHeap = { preTouch: false };
  const shares: { Initial?: number; Max?: number } = {};
  for (const { flag, value } of heapOptions(options)) {
    if (flag === '-Xms' || flag === '-XX:InitialHeapSize=') heap.initial = jvmBytes(value);
    else if (flag === '-Xmx' || flag === '-XX:MaxHeapSize=') heap.max = jvmBytes(value);
    else if (flag === '-XX:InitialRAMPercentage=') shares.Initial = Number(value) || undefined;
    else if (flag === '-XX:MaxRAMPercentage=') shares.Max = Number(value) || undefined;
    else if (flag.endsWith('AlwaysPreTouch')) heap.preTouch = flag.includes('+');
  }
  if (heap.max === undefined && shares.Max) {
    heap.percentage = shares.Max;
    heap.max = Math.floor((limit * shares.Max) / 100);
  }
  if (heap.initial === undefined && shares.Initial) {
    heap.initial = Math.min(Math.floor((limit * shares.Initial) / 100), heap.max ?? Infinity);
  }
  return heap;
}

export interface EffectiveHeap extends JvmHeap {
  variable: string;
  /** Where the manifest sets it; absent when the addon does. */
  path?: FieldPath;
  /** It is not the heap that the addon gives, or cannot be read. */
  custom: boolean;
}

/** The heap that a group's JVM gets. */
export function effectiveHeap({ component, group }: GroupInPlan, settings: Heap, limit: number): EffectiveHeap {
  const { variables, preset = '' } = settings;
  const stock = parseHeap(preset, limit);
  const presetVariable = variables.at(-1) ?? '';
  for (const variable of variables) {
    const entry = variableOf(group, variable);
    const isPreset = variable === presetVariable && preset !== '';
    if (!entry || (entry.value === '' && !isPreset)) continue;
    // The definition's value wins over the extra-env annotation's, even when we cannot see the definition.
    if (isPreset && !component.definition && entry.path?.[0] === 'metadata') continue;
    const { value, path } = entry;
    if (value === undefined || value.includes('$(')) return { variable, path, custom: true, preTouch: false };
    const heap = parseHeap(value, limit);
    const custom = heap.initial !== stock.initial || heap.max !== stock.max;
    return { ...heap, variable, path, custom, preTouch: heap.preTouch || Boolean(settings.preTouch) };
  }
  const assumed = component.definition ? { preTouch: false } : stock;
  return { ...assumed, variable: presetVariable, custom: Boolean(component.definition && preset) };
}
