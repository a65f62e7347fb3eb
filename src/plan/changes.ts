// Whether an update changes anything, given that the operator rewrites what it stores.
import type { VariablesRead } from '../config/engines.js';
import type { Cluster, ComponentSpec, Sharding } from '../kubeblocks/api/cluster.js';
import { OWNER_ANNOTATION } from '../kubeblocks/api/labels.js';
import { matchesName } from '../kubeblocks/api/patterns.js';
import { likely } from '../kubeblocks/releases/release.js';
import { isQuantity, millisOf } from '../kubernetes/objects/quantity.js';
import { isRecord } from '../kubernetes/objects/shape.js';
import { onlyHeapOptions } from '../util/jvm-options.js';
import type { ComponentPlan, Plan } from './plan.js';
import { inRevision1 } from './revision-1.js';

/** The stored name if the written one is empty, or a short form that it satisfies. */
function kept(written: string | undefined, stored: string | undefined): string | undefined {
  return stored && (!written || matchesName(written, stored)) ? stored : written;
}

function keepComponent(written: ComponentSpec, stored: ComponentSpec | undefined, isImplied: boolean): ComponentSpec {
  if (!stored || (!written.componentDef && !isImplied)) return written;
  // A new version may need another definition, and a new definition its own latest version.
  const componentDef = kept(written.componentDef, stored.componentDef);
  const sameVersion = !written.serviceVersion || written.serviceVersion === stored.serviceVersion;
  if (componentDef !== stored.componentDef || !sameVersion) return written;
  return { ...written, componentDef, serviceVersion: stored.serviceVersion };
}

const shardingsOf = ({ spec }: Cluster) => spec.shardings ?? spec.shardingSpecs;
const byName = <T extends { name: string }>(all: T[] = []) =>
  new Map(all.toReversed().map((each) => [each.name, each]));

/** The new Cluster, with the operator's resolved values wherever its own short forms still mean them. */
export function keepResolved(written: Cluster, stored: Cluster): Cluster {
  const clusterDef = written.spec.clusterDef || written.spec.clusterDefinitionRef;
  const sameDefinition =
    Boolean(clusterDef) && clusterDef === (stored.spec.clusterDef || stored.spec.clusterDefinitionRef);
  const topology = written.spec.topology || (sameDefinition ? stored.spec.topology : undefined);
  const inTopology = sameDefinition && topology === stored.spec.topology;
  const [storedComponents, storedShardings] = [byName(stored.spec.componentSpecs), byName(shardingsOf(stored))];
  const keepSharding = (sharding: Sharding): Sharding => {
    const before = storedShardings.get(sharding.name);
    const shardingDef =
      sharding.shardingDef || inTopology ? kept(sharding.shardingDef, before?.shardingDef) : undefined;
    const isImplied = inTopology || (Boolean(shardingDef) && shardingDef === before?.shardingDef);
    return { ...sharding, shardingDef, template: keepComponent(sharding.template, before?.template, isImplied) };
  };
  const owner = stored.metadata.annotations?.[OWNER_ANNOTATION];
  const spec = { ...written.spec, topology };
  spec.componentSpecs &&= spec.componentSpecs.map((each) =>
    keepComponent(each, storedComponents.get(each.name), inTopology),
  );
  spec.shardings &&= spec.shardings.map(keepSharding);
  spec.shardingSpecs &&= spec.shardingSpecs.map(keepSharding);
  const annotations = owner
    ? { [OWNER_ANNOTATION]: owner, ...written.metadata.annotations }
    : written.metadata.annotations;
  return { ...written, metadata: { ...written.metadata, annotations }, spec };
}

/** Fields for which `{}` means something other than absent. */
const EMPTY_MATTERS = new Set([
  'schedulingPolicy',
  'labelSelector',
  'namespaceSelector',
  'valueFrom',
  'secretRef',
  'emptyDir',
]);
/** Go writes these out as zero when they are absent. */
const ZERO_IF_ABSENT = new Set(['targetPort', 'divisor']);
const QUANTITIES = new Set(['requests', 'limits', 'resources', 'storage']);
const TEXT_MAPS = new Set(['labels', 'matchLabels', 'nodeSelector', 'nodeLabels']);

/** The part of an env entry's value that rules read. A snapshot hashes the rest, which changes no verdict. */
function partRead({ name, value, valueFrom }: Record<string, unknown>, variables: VariablesRead): string | undefined {
  const extent = variables.get(String(name));
  // Beside a source, any value makes the pod invalid.
  if (valueFrom && value) return 'any';
  if (!extent || typeof value !== 'string' || value === '') return undefined;
  return extent === 'whole' ? value : onlyHeapOptions(value);
}

/** The same data without what a round trip through the operator's Go types would change. */
function canonical(value: unknown, key: string, parent: string, variables: VariablesRead): unknown {
  if (Array.isArray(value)) {
    const items = (value as unknown[]).map((item) => canonical(item, key, parent, variables) ?? null);
    return items.length > 0 ? items : undefined;
  }
  if (isRecord(value)) {
    const entryOf = (field: string) =>
      key === 'env' && field === 'value' ? partRead(value, variables) : canonical(value[field], field, key, variables);
    const entries = Object.keys(value)
      .sort()
      .map((field) => [field, entryOf(field)])
      .filter(([, entry]) => entry !== undefined);
    return entries.length > 0 || EMPTY_MATTERS.has(key) ? entries : undefined;
  }
  if (ZERO_IF_ABSENT.has(key) && String(value) === '0') return undefined;
  if (typeof value === 'string' && QUANTITIES.has(parent) && isQuantity(value)) return millisOf(value);
  return (value === '' && !TEXT_MAPS.has(parent)) || value === false ? undefined : value;
}

function fingerprint({ cluster: { spec }, components, revision }: Plan, variables: VariablesRead): string {
  const isIdle = ({ replicas, volumeClaimTemplates }: ComponentSpec) => replicas === 0 && !volumeClaimTemplates?.length;
  const specs = components
    // What the topology adds is stored with no replicas.
    .filter((each) => !((each.implied || spec.topology) && isIdle(each.spec)))
    .map(({ name, spec, sharding }) => ({
      ...spec,
      name,
      sharding: sharding && { ...sharding.spec, template: undefined },
    }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const rest = {
    ...spec,
    terminationPolicy: undefined,
    componentSpecs: undefined,
    shardings: undefined,
    shardingSpecs: undefined,
    clusterDefinitionRef: undefined,
  };
  const whole = { ...rest, clusterDef: spec.clusterDef || spec.clusterDefinitionRef, specs };
  return JSON.stringify(canonical(revision < 2 ? inRevision1(whole) : whole, '', '', variables)) ?? '';
}

/** Whether two specs give the same plan. `variables` are the environment variables whose values rules read. */
export function samePlan(a: Plan, b: Plan, variables: VariablesRead): boolean {
  return !a.exceededLimit && !b.exceededLimit && fingerprint(a, variables) === fingerprint(b, variables);
}

/** Whether an update starts stopped components and leaves the running ones as they are. */
export function isStart(plan: Plan, previous: Plan): boolean {
  const { release } = plan;
  // Without that field a stopped component is one with no replicas. A v1alpha1 manifest does not tell which release it is for.
  const hasStopField = likely(release, release.installed ? 'hasStopField' : 'storesV1');
  const isDown = ({ stopped, groups }: ComponentPlan) => stopped || (!hasStopField && groups.length === 0);
  const down = new Set(previous.components.filter(isDown).map(({ name }) => name));
  const others = (each: Plan) => ({ ...each, components: each.components.filter(({ name }) => !down.has(name)) });
  const resumes = plan.components.some((each) => down.has(each.name) && !isDown(each));
  return resumes && samePlan(others(plan), others(previous), new Map());
}
