// The words and numbers of a plan, which the text and Markdown reports lay out.
import type { Change } from '../../analysis/plan-changes.js';
import type { ClaimView, ComponentView, PlanView } from '../../analysis/plan-view.js';
import type { Preview } from '../../judge/preview.js';
import { formatAmount, formatBytes } from '../../kubernetes/objects/quantity.js';
import { counted, listed } from '../../util/phrases.js';

export interface PlanResult extends Preview {
  file: string;
}

const UNKNOWN = '?';

const cpu = (millis: number) => formatAmount('cpu', millis);

/** Exact where that is short. */
function size(bytes: number): string {
  const exact = formatBytes(bytes);
  if (/^-?\d{1,4}\D*$/.test(exact)) return exact;
  const power = Math.min(6, Math.max(1, Math.floor(Math.log2(Math.abs(bytes)) / 10)));
  return `${(bytes / 1024 ** power).toFixed(1)}${'KMGTPE'.charAt(power - 1)}i`;
}

const shown = (amount: number | undefined, format: (amount: number) => string) =>
  amount === undefined ? UNKNOWN : format(amount);

function podsOf({ pods, shards, replicas }: ComponentView): string {
  if (pods === 0 && shards * replicas > 0) return '0 (stopped)';
  return shards > 1 ? `${pods} (${shards} shards)` : String(pods);
}

const volumeOf = ({ name, count, bytes, storageClass }: ClaimView) =>
  `${name}: ${count} × ${size(bytes)}${storageClass ? ` on ${storageClass}` : ''}`;

export const HEADINGS = ['Component', 'Definition', 'Version', 'Pods', 'CPU/pod', 'Memory/pod', 'Volumes'];

/** A row for each component, and one more for each of its further volumes. */
export function rowsOf({ components }: PlanView): string[][] {
  return components.flatMap((component) => {
    const { name, definition = UNKNOWN, serviceVersion = UNKNOWN, cpuMillis, memoryBytes, claims } = component;
    const cells = [
      name,
      definition,
      serviceVersion,
      podsOf(component),
      shown(cpuMillis, cpu),
      shown(memoryBytes, size),
    ];
    const [first = 'none', ...others] = claims.map(volumeOf);
    return [[...cells, first], ...others.map((volume) => [...cells.map(() => ''), volume])];
  });
}

const TOTALS = [
  { key: 'pods', format: String, phrase: (text: string) => `${text} ${text === '1' ? 'pod' : 'pods'}` },
  { key: 'cpuMillis', format: cpu, phrase: (text: string) => `${text} CPU` },
  { key: 'memoryBytes', format: size, phrase: (text: string) => `${text} memory` },
  { key: 'storageBytes', format: size, phrase: (text: string) => `${text} storage` },
] as const;

/** `6 pods (+2), 6 CPU (+2), 12Gi memory (+4Gi), 120Gi storage`. */
export function totalsOf({ plan, oldPlan }: Preview): string {
  const parts = TOTALS.map(({ key, format, phrase }) => {
    const [now, before] = [plan.totals[key], oldPlan?.totals[key]];
    const growth = now === undefined || before === undefined ? 0 : now - before;
    return phrase(shown(now, format)) + (growth === 0 ? '' : ` (${growth > 0 ? '+' : '-'}${format(Math.abs(growth))})`);
  });
  return parts.join(', ');
}

/** Those that reach beyond the cluster by name, and a count of the rest. */
export function servicesOf({ services }: PlanView): string {
  const inner = services.reduce((sum, { type, count }) => sum + (type === 'ClusterIP' ? count : 0), 0);
  const outer = services
    .filter(({ type }) => type !== 'ClusterIP')
    .map(({ name, type, count }) => (count > 1 ? `${count} ${type} (such as ${name})` : `1 ${type} (${name})`));
  return [...outer, ...(inner > 0 ? [`${inner} ClusterIP`] : [])].join(', ') || 'none';
}

export function effectOf({ kind, cluster, changes, plan: { release } }: Preview): string {
  const verb = !changes
    ? 'would be created'
    : kind === 'Cluster'
      ? 'would be updated'
      : `acts on the Cluster ${cluster}`;
  return release ? `${verb}, under KubeBlocks ${release}` : verb;
}

export const NO_CHANGES = 'No change to the number, size or placement of pods, to volumes, or to Services.';

/** Without its sign. The Cluster's own Services belong to no component, so they go by their names. */
export function changeLine({ component, names, description }: Change): string {
  return `${component ?? listed(names, 'and', 3)}: ${description}`;
}

export function summaryOf(results: PlanResult[]): string {
  return `Planned ${counted(results.length, 'object')}. To learn whether ${results.length === 1 ? 'it' : 'they'} would work, run: kbguard check`;
}
