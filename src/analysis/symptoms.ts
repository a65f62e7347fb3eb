// What the operator, the scheduler and the kubelet say of a stored Cluster that does not run.
import { COMPONENT_LABEL, SHARDING_LABEL } from '../kubeblocks/api/labels.js';
import type { PersistentVolumeClaim, Pod } from '../kubernetes/objects/core-kinds.js';
import { lastExitOf, type ContainerTrouble } from '../kubernetes/objects/pod-trouble.js';
import type { Plan } from '../plan/plan.js';
import type { ClusterState } from '../state/cluster-state.js';
import { PENDING_CLAIMS_BY_CLUSTER, PODS_BY_CLUSTER } from './indexes.js';

const SIGKILL_EXIT = 137;

export type ContainerFault = 'out-of-memory' | 'killed' | 'crashes' | 'no-image' | 'cannot-start' | 'not-ready';

export type Symptom = { component?: string } & (
  | { kind: 'operator'; reason: string; message?: string }
  | { kind: 'no-pods' }
  | { kind: 'unscheduled'; pod: Pod; message?: string }
  | { kind: 'pending-claim'; claim: PersistentVolumeClaim }
  | { kind: ContainerFault; pod: Pod; container: ContainerTrouble }
);

function componentOf({ metadata: { labels } }: Pod | PersistentVolumeClaim): string | undefined {
  return labels?.[SHARDING_LABEL] ?? labels?.[COMPONENT_LABEL];
}

function faultOf(container: ContainerTrouble): ContainerFault {
  const waiting = container.state?.waiting?.reason;
  const exit = lastExitOf(container);
  if (waiting?.includes('Image')) return 'no-image';
  // The exit code is the same whoever kills. Only the reason tells that it was for memory.
  if (exit?.reason === 'OOMKilled') return 'out-of-memory';
  if (waiting && waiting !== 'CrashLoopBackOff' && (!exit || waiting.endsWith('Error'))) return 'cannot-start';
  if (exit?.exitCode === SIGKILL_EXIT) return 'killed';
  return exit || waiting ? 'crashes' : 'not-ready';
}

function symptomsOfPod(pod: Pod): Symptom[] {
  const { conditions, initContainerStatuses = [], containerStatuses = [] } = pod.trouble ?? {};
  const component = componentOf(pod);
  if (conditions?.[0]) return [{ kind: 'unscheduled', component, pod, message: conditions[0].message }];
  const all = [...initContainerStatuses, ...containerStatuses];
  // These only wait for an init container, or for the kubelet.
  const active = all.filter(({ state }) => state?.waiting?.reason !== 'PodInitializing');
  const symptoms = (active.length > 0 ? active : all).map((container) => ({
    kind: faultOf(container),
    component,
    pod,
    container,
  }));
  // Beside a container that fails, one that is not ready tells nothing more.
  const failing = symptoms.filter(({ kind }) => kind !== 'not-ready');
  return failing.length > 0 ? failing : symptoms;
}

const byName = <T extends Pod | PersistentVolumeClaim>(objects: Iterable<T> = []) =>
  [...objects]
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));

/** In a fixed order, the operator's first. */
export function symptomsOf(plan: Plan, state: ClusterState, knowsPods: boolean): Symptom[] {
  const key = `${plan.namespace}/${plan.name}`;
  const pods = state.failure('Pod') ? [] : byName(state.index(PODS_BY_CLUSTER).get(key));
  const claims = state.failure('PersistentVolumeClaim') ? [] : byName(state.index(PENDING_CLAIMS_BY_CLUSTER).get(key));
  const conditions = (plan.written.status?.conditions ?? []).map(
    ({ type, reason, message }) => ({ kind: 'operator', type, reason: reason || type, message }) as const,
  );
  // These two only sum up the pods.
  const isSummary = ({ type }: { type: string }) => type === 'Ready' || type === 'Available';
  const symptoms: Symptom[] = [
    ...conditions.filter((each) => !isSummary(each)),
    ...pods.flatMap(symptomsOfPod),
    ...claims.map((claim) => ({ kind: 'pending-claim', component: componentOf(claim), claim }) as const),
  ];
  if (symptoms.length > 0) return symptoms;
  return knowsPods && pods.length === 0 ? [{ kind: 'no-pods' }, ...conditions] : conditions;
}
