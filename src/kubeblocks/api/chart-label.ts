import { parseVersion, type Version } from '../../util/version.js';

/** Splits a `helm.sh/chart` label such as `redis-cluster-1.0.0-alpha.0`. */
export function parseChart(label: string | undefined): { name: string; version: Version } | undefined {
  const at = label?.search(/-v?\d+\.\d+\.\d/) ?? -1;
  // Helm writes a version's "+" as "_" in labels.
  const version = at > 0 ? parseVersion(label?.slice(at + 1).replace('_', '+')) : undefined;
  return label && version ? { name: label.slice(0, at), version } : undefined;
}
