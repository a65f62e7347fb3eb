import type { ClusterState } from '../cluster-state.js';
import { kindOf, KINDS, type ObjectOf } from '../kinds.js';
import { readObject } from '../read-object.js';

/**
 * Notes an object among the files being checked. It counts as existing, since it arrives with the same apply, but it
 * does not make its kind known. What is wrong in it is not kbguard's to report.
 */
export function addCompanion(state: ClusterState, object: Record<string, unknown>, namespace: string): void {
  const kind = kindOf(object);
  if (!kind) return;
  const { value } = readObject(kind, object);
  const metadata: { name: string; namespace?: string } = value.metadata;
  if (!metadata.name) return;
  if (KINDS[kind].namespaced) metadata.namespace ||= namespace;
  if (kind === 'Cluster') state.expectCluster(value as ObjectOf<'Cluster'>);
  else state.put(kind, value);
}
