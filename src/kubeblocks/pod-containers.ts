// The containers that the operator puts in a pod, and what they ask for.
import type { Container, EnvVar, PodSpec, ResourceList, Resources } from '../kubernetes/pod-spec.js';
import { childPath, isRecord } from '../kubernetes/shape.js';
import type { Cluster } from './cluster.js';
import { commaSeparated, EXTRA_ENV_ANNOTATION, HOST_NETWORK_ANNOTATION } from './labels.js';
import type { Settings } from './operators.js';
import type { PodGroup } from './plan.js';
import type { Member, Planning } from './planning.js';
import { envOf, overrideResources, type Variant } from './variants.js';

export const EXTRA_ENV_PATH = childPath('metadata.annotations', EXTRA_ENV_ANNOTATION);

const ZERO = { limits: { cpu: '0', memory: '0' } };

/** For cpu and for memory, a container with neither a request nor a limit gets the default. */
function withDefaults(container: Container, defaults: Resources): Container {
  const given = container.resources;
  const requests: ResourceList = { ...given?.requests };
  const limits: ResourceList = { ...given?.limits };
  for (const name of ['cpu', 'memory']) {
    if (name in requests || name in limits) continue;
    const [request, limit] = [defaults.requests?.[name], defaults.limits?.[name]];
    if (request !== undefined) requests[name] = request;
    if (limit !== undefined) limits[name] = limit;
  }
  return { ...container, resources: { requests, limits } };
}

function sidecarDefaults({ defaultResources }: Settings): Resources {
  if (!defaultResources) return ZERO;
  const { zero, requests, limits } = defaultResources;
  const zeroed = Object.entries(zero ? ZERO.limits : {}).filter(([name]) => requests?.[name] === undefined);
  return { requests, limits: { ...Object.fromEntries(zeroed), ...limits } };
}

export function engineResources(member: Member, { shards, template }: Variant): Resources | undefined {
  if (member.spec.classDefRef?.class) return undefined;
  const given = shards.spec.resources;
  const base = given?.requests || given?.limits ? given : member.definition?.spec.runtime.containers[0]?.resources;
  return overrideResources(base, template?.value.resources) ?? {};
}

function usesHostNetwork({ cluster, release }: Planning, { definition, name, spec }: Member): boolean {
  const inRuntime = definition?.spec.runtime.hostNetwork ?? false;
  if (inRuntime || !release.atLeast(0, 9) || !definition?.spec.hostNetwork) return inRuntime;
  return (
    spec.network?.hostNetwork || commaSeparated(cluster.metadata.annotations?.[HOST_NETWORK_ANNOTATION]).includes(name)
  );
}

function withHostPorts(container: Container, { spec }: Member): Container {
  const fixed = spec.network?.hostPorts;
  if (!fixed?.length) return container;
  const ports = container.ports?.map((port) => ({
    ...port,
    hostPort: fixed.find(({ name }) => name === port.name)?.port ?? port.hostPort,
  }));
  return { ...container, ports };
}

interface Helpers {
  settings: Settings;
  sidecars: Container[];
  initContainers: Container[] | undefined;
}

const helpersByRuntime = new WeakMap<PodSpec, Helpers>();

/** The containers beside the engine's. No Cluster can size them, so all Clusters of a definition share them. */
function helpersOf(runtime: PodSpec, settings: Settings): Helpers {
  let helpers = helpersByRuntime.get(runtime);
  if (helpers?.settings !== settings) {
    const defaults = sidecarDefaults(settings);
    const sized = (each: Container) => withDefaults(each, defaults);
    helpers = {
      settings,
      sidecars: runtime.containers.slice(1).map(sized),
      initContainers: runtime.initContainers?.map(sized),
    };
    helpersByRuntime.set(runtime, helpers);
  }
  return helpers;
}

export function podContainers(
  planning: Planning,
  member: Member,
  resources: Resources | undefined,
): Pick<PodSpec, 'containers' | 'initContainers' | 'hostNetwork'> & Pick<PodGroup, 'sharesHostPorts'> {
  const { definition, spec } = member;
  const runtime = definition?.spec.runtime;
  const engine = runtime?.containers[0] ?? { name: member.name };
  const exporter = spec.disableExporter ? definition?.spec.exporter?.containerName : undefined;
  const { sidecars = [], initContainers } = runtime ? helpersOf(runtime, planning.settings) : {};
  const containers = [
    withDefaults({ ...engine, resources }, ZERO),
    ...sidecars.filter(({ name }) => name !== exporter),
  ];
  const hostNetwork = usesHostNetwork(planning, member);
  const allocated =
    hostNetwork && planning.release.atLeast(0, 9) ? definition?.spec.hostNetwork?.containerPorts : undefined;
  if (!allocated) {
    return {
      containers: containers.map((each) => withHostPorts(each, member)),
      initContainers,
      hostNetwork,
      sharesHostPorts: false,
    };
  }
  // The operator renumbers the listed ports, so only the others can clash with other pods.
  const renumbered = (each: Container) => {
    const listed = allocated.flatMap(({ container, ports = [] }) => (container === each.name ? ports : []));
    return { ...each, ports: each.ports?.filter(({ name = '' }) => !listed.includes(name)) };
  };
  return {
    containers: containers.map(renumbered),
    initContainers: initContainers?.map(renumbered),
    hostNetwork,
    sharesHostPorts: true,
  };
}

/** The variables in the extra-env annotation; undefined if it is not a JSON object of strings. */
export function extraEnv({ metadata }: Cluster): Record<string, string> | undefined {
  const written = metadata.annotations?.[EXTRA_ENV_ANNOTATION];
  if (written === undefined) return {};
  try {
    const values: unknown = JSON.parse(written) ?? {};
    if (!isRecord(values)) return undefined;
    const entries = Object.entries(values).map(([name, value]) => [name, value ?? '']);
    return entries.every(([, value]) => typeof value === 'string')
      ? (Object.fromEntries(entries) as Record<string, string>)
      : undefined;
  } catch {
    return undefined;
  }
}

const literal = ({ value = '', valueFrom }: EnvVar) => (valueFrom || value.includes('$(') ? undefined : value);

/** Weakest first: the annotation, the definition, the component, the instance template. */
export function engineEnv({ cluster, release }: Planning, member: Member, variant: Variant): PodGroup['env'] {
  const env: PodGroup['env'] = new Map();
  for (const [name, value] of Object.entries((!release.atLeast(1, 0) && extraEnv(cluster)) || {})) {
    if (name && value) env.set(name, { value: literal({ name, value }), path: EXTRA_ENV_PATH });
  }
  for (const variable of member.definition?.spec.runtime.containers[0]?.env ?? [])
    env.set(variable.name, { value: literal(variable) });
  for (const { value: variable, path } of envOf(variant))
    env.set(variable.name, { value: literal(variable), path: `${path}.value` });
  return env;
}
