// Which operator a Cluster belongs to. During the upgrade from 0.9 to 1.0 there are two.
import type { ClusterState } from '../state/cluster-state.js';
import { candidatesFor } from './catalog.js';
import type { Cluster } from './cluster.js';
import { APPS_V1, APPS_V1ALPHA1, OWNER_ANNOTATION } from './labels.js';
import { CHART_DEFAULTS, type Operator, type Settings } from './operators.js';
import { compareNumbers, Release, type Version } from './release.js';

export interface Owner {
  release: Release;
  settings: Settings;
  /** An operator from before 1.0 and a later one both run. */
  upgrading: boolean;
}

/** The newest release known to store each API version. */
const inferred = (cluster: Cluster) =>
  new Release(cluster.apiVersion === APPS_V1ALPHA1 ? [0, 9, 5] : [1, 0, 2], undefined, false);

const installed = (version: Version, clear: boolean) =>
  new Release(version.numbers, version, clear && !version.prerelease);

/** The mark that the 1.0 operator gives, or would give, a Cluster. */
function ownerMark(cluster: Cluster, state: ClusterState): string | undefined {
  const { metadata, spec } = cluster;
  const own = metadata.annotations?.[OWNER_ANNOTATION];
  if (own) return own;
  if (spec.clusterDefinitionRef && cluster.apiVersion === APPS_V1ALPHA1) return APPS_V1ALPHA1;
  const components = [
    ...(spec.componentSpecs ?? []),
    ...(spec.shardings ?? spec.shardingSpecs ?? []).map((s) => s.template),
  ];
  const definitions = spec.clusterDef
    ? [state.get('ClusterDefinition', spec.clusterDef)]
    : components.flatMap(({ componentDef }) => (componentDef ? candidatesFor(state, componentDef, 'expression') : []));
  const marks = new Set(definitions.map((definition) => definition?.metadata.annotations?.[OWNER_ANNOTATION]));
  return marks.size === 1 ? [...marks][0] : undefined;
}

export function ownerOf(cluster: Cluster, state: ClusterState, operators: Operator[], stated?: Version): Owner {
  const versioned = operators
    .flatMap(({ version, settings }) => (version ? [{ version, settings }] : []))
    .sort((a, b) => compareNumbers(a.version.numbers, b.version.numbers));
  const [oldest, newest] = [versioned[0], versioned.at(-1)];
  const settings = (newest ?? operators[0])?.settings ?? CHART_DEFAULTS;
  if (stated) return { release: installed(stated, true), settings, upgrading: false };
  if (!oldest || !newest) return { release: inferred(cluster), settings, upgrading: false };
  if (oldest.version.numbers[0] > 0 || newest.version.numbers[0] === 0) {
    return {
      release: installed(newest.version, oldest.version.text === newest.version.text),
      settings,
      upgrading: false,
    };
  }
  const mark = ownerMark(cluster, state);
  const clear = mark === APPS_V1 || mark === APPS_V1ALPHA1;
  const operator = (clear ? mark : cluster.apiVersion) === APPS_V1ALPHA1 ? oldest : newest;
  return { release: installed(operator.version, clear), settings: operator.settings, upgrading: true };
}
