// A scenario in the making. It starts as a Cluster that fits its nodes easily, and each filter then narrows it.
import { cluster, componentDefinition, node, operator, V1, V1ALPHA1, ZONE } from '../../support/objects.js';
import { times } from '../../support/random.js';

export const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
export const INSTANCE = 'app.kubernetes.io/instance';
export const COMPONENT = 'apps.kubeblocks.io/component-name';
export const SHARDING = 'apps.kubeblocks.io/sharding-name';
export const ZONES = ['a', 'b', 'c'];
export const NODE_SIZE = { cpu: 4000, memory: 8192 };

/** Millicores or mebibytes as a quantity. */
export const amount = (resource, value) => `${Math.max(1, Math.round(value))}${resource === 'cpu' ? 'm' : 'Mi'}`;

export const object = (apiVersion, kind, metadata, fields) => ({ apiVersion, kind, metadata, ...fields });

export class Draft {
  /** Objects that exist beside the nodes. */
  objects = [];
  spec = {};
  annotations = {};
  operatorSettings = {};
  /** The main component's replicas in a stored Cluster, which makes the scenario an update. */
  storedReplicas;
  /** A node pool: the sets of nodes that it could add, and kbguard's `config` or the `objects` that describe it. */
  pool;

  /** `roomy` is for mixes, which would seldom be schedulable on as few nodes as a lone filter gets. */
  constructor({ seed, random, release, roomy }) {
    Object.assign(this, { seed, random, release });
    // The API server caches LimitRanges by namespace, so no two scenarios share one.
    this.namespace = `shop-${seed}`;
    this.otherNamespace = `other-${seed}`;
    const zones = ZONES.slice(0, random.between(roomy ? 2 : 1, 3));
    const allocatable = { cpu: amount('cpu', NODE_SIZE.cpu), memory: amount('memory', NODE_SIZE.memory) };
    this.nodes = times(roomy ? random.between(4, 7) : random.between(2, 4), (i) =>
      node(`node-${i}`, { labels: { [ZONE]: i < zones.length ? zones[i] : random.pick(zones) }, allocatable }),
    );
    this.components = [];
    this.addComponent('main', random.between(2, roomy ? 3 : 4));
    if (random.chance(0.3)) this.second();
    if (random.chance(0.15)) this.shard(2, random.between(1, 2));
  }

  get main() {
    return this.components[0];
  }

  /** `runtime` and `definition` go in its ComponentDefinition. With `shards` it is a sharding. */
  addComponent(name, replicas) {
    const resources = { requests: { cpu: '100m', memory: '128Mi' } };
    this.components.push({
      spec: { name, componentDef: `${name}-store`, replicas, resources },
      runtime: { containers: [{ name: 'engine', image: 'engine' }] },
      definition: {},
    });
  }

  second() {
    if (this.components.length < 2) this.addComponent('proxy', this.random.between(1, 2));
    return this.components[1];
  }

  shard(shards, replicas) {
    this.main.shards = shards;
    this.main.spec.replicas = replicas;
  }

  policy(component = this.main) {
    return (component.spec.schedulingPolicy ??= {});
  }

  /** Adds a required `podAffinity` or `podAntiAffinity` term. */
  require(kind, term, component = this.main) {
    const affinity = (this.policy(component).affinity ??= {});
    (affinity[kind] ??= { [REQUIRED]: [] })[REQUIRED].push(term);
  }

  tolerate(toleration, component = this.main) {
    (this.policy(component).tolerations ??= []).push(toleration);
  }

  /** Selects all of a component's pods, in any of the ways that people write it. */
  selectorOf({ shards, spec } = this.main) {
    const key = shards ? SHARDING : COMPONENT;
    return this.random.pick([
      { matchLabels: { [INSTANCE]: 'db', [key]: spec.name } },
      { matchLabels: { 'app.kubernetes.io/component': spec.componentDef } },
      { matchExpressions: [{ key, operator: 'In', values: [spec.name, 'unused'] }] },
    ]);
  }

  /** Gives each node one of the values, where undefined is no label. */
  labelNodes(key, values) {
    for (const { metadata } of this.nodes) {
      const value = this.random.pick(values);
      if (value === undefined) delete metadata.labels[key];
      else metadata.labels[key] = value;
    }
  }

  taint(nodes, taint) {
    for (const { spec } of nodes) (spec.taints ??= []).push(taint);
  }

  /** Adds a pod that is already on a node. A few have finished or are terminating. */
  addPod(onNode, { namespace = this.namespace, labels, container, ...spec } = {}) {
    const metadata = { name: `resident-${this.objects.length}`, namespace, labels };
    const containers = [{ name: 'app', image: 'app', ...container }];
    const pod = object('v1', 'Pod', metadata, { spec: { nodeName: onNode.metadata.name, containers, ...spec } });
    const hasFinished = this.random.chance(0.08);
    if (hasFinished) pod.status = { phase: this.random.pick(['Succeeded', 'Failed']) };
    else if (this.random.chance(0.08)) metadata.deletionTimestamp = '2025-01-01T00:00:00Z';
    this.objects.push(pod);
  }

  /** `objects` go to the API server. Only the operator and kbguard read `kubeblocks` and the `cluster`. */
  finish() {
    const apiVersion = this.release.startsWith('0.') ? V1ALPHA1 : V1;
    const componentSpecs = this.components.filter(({ shards }) => !shards).map(({ spec }) => spec);
    const shardings = this.components
      .filter(({ shards }) => shards)
      .map(({ shards, spec }) => ({ name: spec.name, shards, template: spec }));
    const spec = {
      ...this.spec,
      ...(componentSpecs.length > 0 && { componentSpecs }),
      ...(shardings.length > 0 && { [apiVersion === V1 ? 'shardings' : 'shardingSpecs']: shardings }),
    };
    const namespaces = [
      object('v1', 'Namespace', { name: this.namespace, labels: { team: 'shop' } }),
      object('v1', 'Namespace', { name: this.otherNamespace, labels: { team: 'other' } }),
    ];
    const definitions = this.components.map(({ spec, runtime, definition }) =>
      componentDefinition(spec.componentDef, { runtime, ...definition }, apiVersion),
    );
    const manifest = cluster(spec, { apiVersion, namespace: this.namespace, annotations: this.annotations });
    const oldCluster = this.storedReplicas && structuredClone(manifest);
    if (oldCluster) oldCluster.spec.componentSpecs[0].replicas = this.storedReplicas;
    return {
      seed: this.seed,
      release: this.release,
      cluster: manifest,
      oldCluster,
      kubeblocks: [
        ...operator(this.release, { settings: this.operatorSettings }),
        ...definitions,
        ...(this.pool?.objects ?? []),
      ],
      config: this.pool?.config,
      growths: this.pool?.growths,
      objects: [...namespaces, ...this.nodes, ...this.objects],
    };
  }
}

export const podsOf = ({ shards = 1, spec }) => shards * spec.replicas;
