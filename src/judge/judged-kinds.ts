import { groupOf } from '../kubernetes/objects/api-version.js';

/** The kinds that kbguard judges, and the API groups of each. */
export const JUDGED_KINDS = {
  Cluster: ['apps.kubeblocks.io'],
  OpsRequest: ['operations.kubeblocks.io', 'apps.kubeblocks.io'],
};

export function isJudged({ apiVersion, kind }: { apiVersion?: unknown; kind?: unknown }): boolean {
  if (typeof apiVersion !== 'string' || (kind !== 'Cluster' && kind !== 'OpsRequest')) return false;
  return JUDGED_KINDS[kind].includes(groupOf(apiVersion));
}
