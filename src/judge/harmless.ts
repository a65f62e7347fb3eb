// Whatever rule it comes from, no fix makes a running database smaller: a replica or a shard takes its volumes with it.
import { transitions } from '../analysis/engines/transitions.js';
import type { Facts } from '../analysis/facts.js';
import { runningComponent } from '../analysis/updates.js';
import { isWithin, type FieldPath } from '../kubernetes/objects/field-path.js';
import { isRecord } from '../kubernetes/objects/shape.js';
import type { Remedy } from '../rules/fix.js';
import type { Finding } from '../rules/rule.js';

const isCount = (path: FieldPath) =>
  ['replicas', 'shards'].includes(String(path.at(-1))) && !path.includes('rollingUpdate');

/** A field's value in the manifest and in the stored Cluster, whose lists may be in another order. */
function valuesAt(path: FieldPath, written: unknown, stored: unknown): [unknown, unknown] {
  const fieldOf = (value: unknown, key: string) => (isRecord(value) ? value[key] : undefined);
  const entriesOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  for (const step of path) {
    written = typeof step === 'string' ? fieldOf(written, step) : entriesOf(written)[step];
    const name = fieldOf(written, 'name');
    stored =
      typeof step === 'string'
        ? fieldOf(stored, step)
        : entriesOf(stored).find((each) => fieldOf(each, 'name') === name);
  }
  return [written, stored];
}

/** The stored count that a remedy would go below, if any. `value` is absent when the advice alone gives it. */
function undercut(path: FieldPath, value: unknown, facts: Facts): { written: number; stored: number } | undefined {
  const { plan, previous } = facts;
  if (!isCount(path)) return undefined;
  const component = plan.components.find((each) => !each.implied && isWithin(path, each.sharding?.path ?? each.path));
  if (!runningComponent(previous, component?.name)) return undefined;
  const [written, stored] = valuesAt(path, plan.cluster, previous?.cluster);
  if (typeof written !== 'number' || typeof stored !== 'number') return undefined;
  if (typeof value !== 'number') return written > stored ? undefined : { written, stored };
  // To soften a scale-in that the user asked for is no harm, unless the engine can take none.
  const isFixed = transitions(facts).some(({ after, was }) => after === component && was?.engine.cannot?.scaleIn);
  return value < (isFixed ? stored : Math.min(written, stored)) ? { written, stored } : undefined;
}

function harmOf({ edits = [], about }: Remedy, facts: Facts) {
  const harms = edits.map((edit) => (edit.op === 'set' ? undercut(edit.path, edit.value, facts) : undefined));
  return harms.find(Boolean) ?? (about && undercut(about, undefined, facts));
}

export function withoutHarm(finding: Finding, facts: Facts): Finding {
  const { fix } = finding;
  if (typeof fix === 'string' || !facts.previous) return finding;
  const harms = fix.map((remedy) => harmOf(remedy, facts));
  const harm = harms.find(Boolean);
  if (!harm) return finding;
  const rest = fix.filter((_, i) => !harms[i]);
  if (rest.length > 0) return { ...finding, fix: rest };
  const advice =
    harm.written === harm.stored
      ? 'restore a backup into a new Cluster of the right size: to make this one smaller would delete volumes.'
      : `stay at ${harm.stored}.`;
  return { ...finding, fix: advice };
}
