import { at } from '../kubernetes/objects/field-path.js';
import type { ComponentPlan, ServicePlan } from './plan.js';
import type { Planning } from './planning.js';

function ofComponent({ name: clusterName }: Planning, component: ComponentPlan): ServicePlan[] {
  const { name, definition, sharding, spec, groups } = component;
  const workloads = sharding ? Math.max(0, sharding.spec.shards) : 1;
  if (workloads === 0) return [];
  const prefix = `${clusterName}-${name}${sharding ? '-xxx' : ''}`;
  const common = {
    component: name,
    path: component.implied || component.shortcut ? ['metadata', 'name'] : at(sharding?.path ?? component.path, 'name'),
  };
  const services: ServicePlan[] = [];
  if (!definition?.spec.disableDefaultHeadlessService) {
    services.push({ ...common, name: `${prefix}-headless`, count: workloads, spec: { clusterIP: 'None' } });
  }
  for (const declared of definition?.spec.services ?? []) {
    const chosen = spec.services?.find((each) => each.name === declared.name);
    if (declared.disableAutoProvision && !chosen) continue;
    const base = declared.serviceName ? `${prefix}-${declared.serviceName}` : prefix;
    const serviceSpec = { ...declared.spec, type: chosen?.serviceType ?? declared.spec.type };
    if (!(chosen?.podService ?? declared.podService)) {
      services.push({ ...common, name: base, count: workloads, spec: serviceSpec });
      continue;
    }
    for (const { template, replicas, workloads } of groups) {
      const suffix = template && !spec.flatInstanceOrdinal ? `${template.name}-${replicas - 1}` : replicas - 1;
      services.push({ ...common, name: `${base}-${suffix}`, count: workloads.length * replicas, spec: serviceSpec });
    }
  }
  return services;
}

export function planServices(planning: Planning, components: ComponentPlan[]): ServicePlan[] {
  const ofCluster = (planning.cluster.spec.services ?? []).map(({ serviceName, spec }, i) => ({
    name: serviceName ? `${planning.name}-${serviceName}` : planning.name,
    count: 1,
    spec,
    path: ['spec', 'services', i],
  }));
  return [...components.flatMap((component) => ofComponent(planning, component)), ...ofCluster];
}
