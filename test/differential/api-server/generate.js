// A seed makes one Cluster, in which one part is written out in detail.
import { claim, cluster, component, componentDefinition, operator, V1, V1ALPHA1 } from '../../support/objects.js';
import * as pod from './pod-parts.js';
import { serviceSpec } from './service-parts.js';
import { valuesOf } from './values.js';

const [OLD, CURRENT, NEW] = ['0.9.5', '1.0.2', '1.1.0'];

const templated = (fields) => ({ replicas: 2, instances: [{ name: 'big', replicas: 1, ...fields }] });
/** On the component, or on an instance template, which may have no pods to be refused. */
const anywhere = (v, fields) => (v.chance(0.6) ? fields : templated({ ...fields, replicas: v.pick([1, 1, 0]) }));

/** Each gives the fields of a component or of the Cluster. `odd` is the share of its values that are odd. */
const PARTS = {
  'labels and annotations': {
    odd: 0.15,
    component: (v) => anywhere(v, { labels: pod.labels(v), annotations: pod.annotations(v) }),
  },
  env: { odd: 0.15, component: (v) => anywhere(v, { env: pod.env(v, 'VAR') }) },
  volumes: { odd: 0.2, component: (v) => ({ volumes: pod.volumes(v, 'extra') }) },
  mounts: {
    odd: 0.12,
    releases: [OLD],
    component(v) {
      const volumes = pod.volumes(v, 'extra');
      return templated({ volumes, volumeMounts: pod.mounts(v, volumes) });
    },
  },
  'DNS and host ports': { odd: 0.18, releases: [NEW], component: (v) => ({ network: pod.network(v) }) },
  resources: { odd: 0.35, component: (v) => ({ resources: pod.resources(v) }) },
  scheduling: { odd: 0.1, component: (v) => ({ schedulingPolicy: pod.schedulingPolicy(v) }) },
  claims: {
    odd: 0.12,
    component(v, release) {
      const logs = {
        name: v.text(['logs']),
        labels: pod.labels(v),
        annotations: pod.annotations(v),
        spec: pod.claimSpec(v),
      };
      if (release === NEW) logs.persistentVolumeClaimName = v.text([undefined, 'old.logs']);
      return { volumeClaimTemplates: [claim(), logs] };
    },
  },
  "the Cluster's Services": {
    odd: 0.09,
    spec: (v) => ({
      services: [
        { name: 'out', serviceName: 'out', annotations: v.maybe(() => pod.annotations(v)), spec: serviceSpec(v) },
      ],
    }),
  },
  "a component's Services": {
    odd: 0.15,
    component: (v) => ({
      services: [
        {
          name: v.pick(['db', 'db', 'peers', 'fixed']),
          serviceType: v.pick(['ClusterIP', 'NodePort', 'LoadBalancer']),
          podService: v.chance(0.3),
          annotations: pod.annotations(v),
        },
      ],
    }),
  },
  'names, also of Jobs': {
    odd: 0.2,
    name: (v) => v.choose(['db'], ['1db', 'db.one']).padEnd(v.pick([0, 0, v.between(30, 56)]), 'x'),
    component: (v) => ({
      name: v.text(['main']),
      ...v.maybe(() => templated({ name: v.text(['big', 'in-the-other-zone']) })),
    }),
  },
};

export const PART_NAMES = Object.keys(PARTS);

function definitionFor(release, apiVersion) {
  const ports = [{ name: 'db', port: 6379 }];
  const engine = {
    ...componentDefinition().spec.runtime.containers[0],
    ports: ['db', 'admin'].map((name, i) => ({ name, containerPort: 6379 + i })),
  };
  const services = [
    { name: 'db', serviceName: 'db', spec: { ports } },
    { name: 'peers', serviceName: 'peers', spec: { clusterIP: 'None', ports } },
    {
      name: 'fixed',
      serviceName: 'fixed',
      disableAutoProvision: true,
      spec: { type: 'NodePort', ports: [{ port: 1, nodePort: 30_300 }] },
    },
  ];
  const lifecycleActions =
    release === OLD ? { postProvision: { customHandler: { preCondition: 'RuntimeReady' } } } : {};
  return componentDefinition(undefined, { runtime: { containers: [engine] }, services, lifecycleActions }, apiVersion);
}

export function generate(seed) {
  const title = PART_NAMES[seed % PART_NAMES.length];
  const part = PARTS[title];
  const v = valuesOf(seed, part.odd);
  const release = v.pick(part.releases ?? [OLD, CURRENT, NEW]);
  const apiVersion = release === OLD ? V1ALPHA1 : V1;
  const main = component(part.component?.(v, release));
  const layout = v.chance(0.75)
    ? { componentSpecs: [main] }
    : { [release === OLD ? 'shardingSpecs' : 'shardings']: [{ name: main.name, shards: 2, template: main }] };
  const manifest = cluster({ ...layout, ...part.spec?.(v) }, { apiVersion, name: part.name?.(v) ?? 'db' });
  return {
    seed,
    part: title,
    // As it would be written: without the fields that were left undefined.
    cluster: JSON.parse(JSON.stringify(manifest)),
    objects: [...operator(release), definitionFor(release, apiVersion)],
    runsJobs: release === OLD,
  };
}
