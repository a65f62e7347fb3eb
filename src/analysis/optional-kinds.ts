// Backups and parameter schemas are optional: without leave to read them, their checks are skipped and nobody is warned.
import type { ClusterState } from '../state/cluster-state.js';
import type { Scope } from '../state/coverage.js';
import { writtenKind, type Kind } from '../state/kinds.js';
import type { Evidence } from './facts.js';

export type Lookup = Evidence & { state: ClusterState };

/** As `needs`, for a kind that a ClusterRole may leave out. */
export function mayRead(context: Lookup, kind: Kind, scope?: Scope): boolean {
  if (context.state.knowledge(kind, scope) !== 'forbidden') return context.needs(kind, scope);
  context.skip(`kbguard may not list ${writtenKind(kind)} objects`);
  return false;
}

/** Whether stored objects have the fields that snapshots keep from revision 2. If not, the rule is noted as skipped. */
export function keepsNewerFields(context: Lookup): boolean {
  if (context.state.revision < 2) context.skip('the snapshot is older than this rule; take a new one');
  return context.state.revision >= 2;
}
