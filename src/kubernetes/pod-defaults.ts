// What the API server does to a pod before the scheduler or a quota sees it.
import type { LimitRange, RuntimeClass } from './objects.js';
import type { Container, PodSpec, ResourceList } from './pod-spec.js';
import { amountOf } from './quantity.js';

function containerDefaults(limitRanges: readonly LimitRange[]): { limits: ResourceList; requests: ResourceList } {
  let limits: ResourceList = {};
  let requests: ResourceList = {};
  // Kubernetes does not say which of several LimitRanges wins. Going by name at least keeps the verdict stable.
  for (const range of limitRanges.toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))) {
    for (const item of range.spec.limits ?? []) {
      if (item.type !== 'Container') continue;
      const limit = { ...item.max, ...item.default };
      limits = { ...limit, ...limits };
      requests = { ...item.min, ...limit, ...item.defaultRequest, ...requests };
    }
  }
  return { limits, requests };
}

/** Limits stand in for missing requests, then LimitRange defaults apply, then the RuntimeClass adds its part. */
export function admittedPod(pod: PodSpec, limitRanges: readonly LimitRange[], runtimeClass?: RuntimeClass): PodSpec {
  const defaults = containerDefaults(limitRanges);
  const fill = (container: Container): Container => ({
    ...container,
    resources: {
      limits: { ...defaults.limits, ...container.resources?.limits },
      requests: { ...defaults.requests, ...container.resources?.limits, ...container.resources?.requests },
    },
  });
  const admitted = { ...pod, containers: pod.containers.map(fill), initContainers: pod.initContainers?.map(fill) };
  if (!runtimeClass) return admitted;
  return {
    ...admitted,
    overhead: runtimeClass.overhead?.podFixed,
    nodeSelector: { ...pod.nodeSelector, ...runtimeClass.scheduling?.nodeSelector },
    tolerations: [...(pod.tolerations ?? []), ...(runtimeClass.scheduling?.tolerations ?? [])],
  };
}

type Sized = Pick<Container, 'resources' | 'restartPolicy'>;
type SizedPod = Pick<PodSpec, 'overhead' | 'resources'> & { containers: Sized[]; initContainers?: Sized[] };

/** Resource name to amount, as `amountOf` counts. */
export type Amounts = Map<string, number>;

function addTo(total: Amounts, list: ResourceList | undefined): Amounts {
  for (const name in list) total.set(name, (total.get(name) ?? 0) + amountOf(name, list[name]));
  return total;
}

/** A whole pod's requests or limits: its containers and sidecars, or its costliest init step, plus overhead. */
export function podTotal(pod: SizedPod, section: 'requests' | 'limits'): Amounts {
  const total: Amounts = new Map();
  const initSteps: Amounts[] = [];
  for (const container of pod.initContainers ?? []) {
    const isSidecar = container.restartPolicy === 'Always';
    const step = addTo(isSidecar ? total : new Map(total), container.resources?.[section]);
    if (!isSidecar) initSteps.push(step);
  }
  for (const container of pod.containers) addTo(total, container.resources?.[section]);
  for (const step of initSteps) {
    for (const [name, amount] of step) total.set(name, Math.max(amount, total.get(name) ?? 0));
  }
  for (const [name, amount] of addTo(new Map(), pod.resources?.[section])) total.set(name, amount);
  for (const [name, amount] of addTo(new Map(), pod.overhead)) {
    // Overhead does not put a limit on a resource that has none.
    if (section === 'requests' || total.get(name)) total.set(name, (total.get(name) ?? 0) + amount);
  }
  return total;
}
