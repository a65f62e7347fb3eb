import type { Config } from '../config/config.js';
import type { ClusterState } from '../state/cluster-state.js';
import { asStored, conversionOf } from './api-versions.js';
import type { Cluster } from './cluster.js';
import { APPS_V1ALPHA1 } from './labels.js';
import { exceededLimit } from './limits.js';
import { layOut } from './members.js';
import { operatorsIn } from './operators.js';
import { ownerOf } from './owner.js';
import type { ComponentPlan, Plan } from './plan.js';
import type { Member, Planning } from './planning.js';
import { planGroups } from './pod-groups.js';
import { parseVersion, type Release } from './release.js';
import { planServices } from './services.js';

export interface PlanOptions {
  /** The Cluster is already stored. */
  exists: boolean;
  /** Overrules the operator's Deployment. */
  kubeblocksVersion?: string;
}

// The API server cuts a generateName to 58 characters and adds five.
const generatedName = (prefix: string) => `${prefix.slice(0, 58)}xxxxx`;

function startsInParallel({ definition, legacy }: Member, release: Release): boolean | undefined {
  if (!definition || legacy) return undefined;
  const { podManagementPolicy, updateStrategy = 'Serial' } = definition.spec;
  if (podManagementPolicy || release.atLeast(1, 0)) return podManagementPolicy === 'Parallel';
  return updateStrategy !== 'Serial';
}

function planComponent(planning: Planning, member: Member): ComponentPlan {
  const { release, exists } = planning;
  return {
    ...member,
    // From 1.0 a Cluster that is created stopped gets its pods first.
    stopped: Boolean(member.spec.stop) && (exists || !release.atLeast(1, 0) || !release.certain),
    startsInParallel: startsInParallel(member, release),
    groups: planGroups(planning, member),
  };
}

/** What the operator would create. A Cluster beyond the limits gets a plan with nothing in it. */
export function planCluster(written: Cluster, state: ClusterState, config: Config, options: PlanOptions): Plan {
  const operators = operatorsIn(state, config);
  const owner = ownerOf(written, state, operators, parseVersion(options.kubeblocksVersion));
  const { release, settings, upgrading } = owner;
  const conversion = conversionOf(written, owner, state);
  const { cluster, dropped } = asStored(written, conversion);
  const { name, generateName, namespace = 'default' } = written.metadata;
  const planning: Planning = {
    cluster,
    name: name || (generateName ? generatedName(generateName) : ''),
    namespace,
    state,
    release,
    settings,
    exists: options.exists,
    unresolved: [],
  };
  const excess = exceededLimit(cluster);
  // Once the CRDs store v1, a Cluster or ClusterDefinition from 0.9 has lost its old fields in that form.
  const definition = state.get('ClusterDefinition', cluster.spec.clusterDefinitionRef ?? cluster.spec.clusterDef ?? '');
  const needsOldFields =
    cluster.apiVersion !== APPS_V1ALPHA1 || Boolean(cluster.spec.componentSpecs?.some((each) => each.componentDefRef));
  const isOldOnNewCrds = (upgrading && !release.atLeast(1, 0)) || conversion === 'unknown';
  const isHidden =
    isOldOnNewCrds && needsOldFields && definition !== undefined && !definition.spec.componentDefs?.length;
  const { members, ...layout } = excess ? { mode: 'direct' as const, members: [] } : layOut(planning, !isHidden);
  const components = members.map((member) => planComponent(planning, member));
  return {
    ...layout,
    cluster,
    written,
    name: planning.name,
    namespace,
    release,
    installed: operators.flatMap(({ version }) => version ?? []),
    settingsKnown: settings.known,
    managesAccounts: settings.managesAccounts,
    takesOtherApiVersions: settings.takesOtherApiVersions,
    conversion,
    dropped,
    excess,
    components,
    services: excess ? [] : planServices(planning, components),
    unresolved: planning.unresolved,
  };
}
