// Filters on what a node has room for: resources, pods and ports.
import { times } from '../../support/random.js';
import { amount, NODE_SIZE, object, podsOf } from './draft.js';

/** The most that each main pod could ask of a node of this size, if they were shared out evenly. */
const fairShare = (draft, size) => size / Math.ceil(podsOf(draft.main) / draft.nodes.length);

/** A resource, and a request near the most that fits: often exactly that, or one unit more. */
function nearTheEdge(draft) {
  const { pick } = draft.random;
  const resource = pick(['cpu', 'memory']);
  const share = Math.floor(fairShare(draft, NODE_SIZE[resource]));
  return [resource, pick([share * 0.45, share * 0.7, share * 0.9, share, share + 1, share + 1, share * 1.2])];
}

function requests(draft, { pick, chance, some }) {
  const [resource, request] = nearTheEdge(draft);
  draft.main.spec.resources.requests[resource] = amount(resource, request * pick([1, 1, 0.6]));
  for (const { spec } of draft.components.slice(1)) {
    spec.resources.requests[resource] = amount(resource, NODE_SIZE[resource] * pick([0.1, 0.3, 0.55]));
  }
  for (const node of some(draft.nodes, 0.3)) {
    node.status.allocatable[resource] = amount(resource, NODE_SIZE[resource] * pick([0.5, 1.5, 2]));
  }
  for (const node of some(draft.nodes, 0.4)) {
    const used = { [resource]: amount(resource, NODE_SIZE[resource] * pick([0.2, 0.5, 0.9])) };
    const resources = chance(0.7) ? { requests: used } : { limits: used };
    draft.addPod(node, { namespace: draft.otherNamespace, container: { resources } });
  }
}

function sidecars(draft, { pick, chance, shuffled }) {
  const [resource, total] = nearTheEdge(draft);
  const asking = (name, part, fields) => ({
    name,
    image: name,
    resources: { requests: { [resource]: amount(resource, total * part) } },
    ...fields,
  });
  const { spec, runtime } = draft.main;
  spec.resources.requests[resource] = amount(resource, total * 0.5);
  runtime.containers.push(asking('metrics', 0.25));
  runtime.initContainers = shuffled([
    asking('log-shipper', 0.25, chance(0.7) && { restartPolicy: 'Always' }),
    asking('restore', pick([0.3, 0.9, 1])),
  ]);
}

function limits(draft, { chance }) {
  const [resource, limit] = nearTheEdge(draft);
  const { spec, runtime } = draft.main;
  const resources = { limits: { [resource]: amount(resource, limit) }, requests: {} };
  if (chance(0.15)) resources.requests[resource] = amount(resource, limit / 2);
  // Without resources of its own, the component gets the definition's.
  if (chance(0.3)) {
    runtime.containers[0].resources = resources;
    delete spec.resources;
  } else spec.resources = resources;
}

function limitRange(draft, { pick, chance }) {
  const disk = 12_288;
  for (const node of draft.nodes) node.status.allocatable['ephemeral-storage'] = amount('disk', disk);
  if (chance(0.4)) draft.main.runtime.containers.push({ name: 'agent', image: 'agent' });
  const share = fairShare(draft, disk) / draft.main.runtime.containers.length;
  const value = { 'ephemeral-storage': amount('disk', share * pick([0.3, 0.5, 1, 1.1, 1.1])) };
  // The operator's limits of 0 keep a CPU default off the containers that state none.
  const item = pick([{ default: value }, { defaultRequest: value }, { default: { ...value, cpu: '16' } }]);
  const metadata = { name: 'defaults', namespace: draft.namespace };
  draft.objects.push(object('v1', 'LimitRange', metadata, { spec: { limits: [{ type: 'Container', ...item }] } }));
}

function runtimeClass(draft, { chance, some }) {
  const [resource, request] = nearTheEdge(draft);
  const fields = { handler: 'kata', overhead: { podFixed: { [resource]: amount(resource, request * 0.8) } } };
  if (chance(0.5)) {
    draft.labelNodes('sandbox', ['kata', 'kata', 'kata', undefined]);
    draft.taint(some(draft.nodes, 0.5), { key: 'sandbox', effect: 'NoSchedule' });
    fields.scheduling = { nodeSelector: { sandbox: 'kata' }, tolerations: [{ key: 'sandbox', operator: 'Exists' }] };
  }
  draft.spec.runtimeClassName = `sandbox-${draft.seed}`;
  draft.objects.push(object('node.k8s.io/v1', 'RuntimeClass', { name: draft.spec.runtimeClassName }, fields));
}

function extendedResources(draft, { pick, some }) {
  const [name, unit] = pick([
    ['nvidia.com/gpu', (count) => String(count)],
    ['hugepages-2Mi', (count) => `${count * 64}Mi`],
  ]);
  for (const node of some(draft.nodes, 0.8)) node.status.allocatable[name] = unit(pick([1, 2, 2, 4]));
  const asking = (count) => ({ requests: { cpu: '10m' }, limits: { [name]: unit(count) } });
  draft.main.runtime.containers.push({ name: 'accelerated', image: 'app', resources: asking(pick([1, 1, 2])) });
  for (const node of some(draft.nodes, 0.25)) draft.addPod(node, { container: { resources: asking(1) } });
}

function podCount(draft, { between, pick }) {
  for (const node of draft.nodes) {
    node.status.allocatable.pods = String(pick([1, 1, 2, 3]));
    times(between(0, 1), () => draft.addPod(node, { namespace: draft.otherNamespace }));
  }
}

function hostPorts(draft, { pick, chance, some }) {
  const port = (number) => ({
    containerPort: number,
    hostPort: number,
    ...pick([{}, {}, {}, { protocol: 'UDP' }, { hostIP: '10.0.0.1' }, { hostIP: '10.0.0.2' }]),
  });
  for (const { spec, runtime } of [draft.main, ...some(draft.components.slice(1), 0.6)]) {
    if (draft.release === '1.1.0' && chance(0.5)) {
      runtime.containers[0].ports = [{ name: 'client', containerPort: 6000 }];
      spec.network = { hostPorts: [{ name: 'client', port: 7000 }] };
    } else if (chance(0.3)) {
      // A sidecar holds its port. An ordinary init container does not.
      const restartPolicy = pick(['Always', undefined]);
      (runtime.initContainers ??= []).push({ name: 'tunnel', image: 'tunnel', restartPolicy, ports: [port(7000)] });
    } else runtime.containers[0].ports = [port(7000)];
  }
  for (const node of some(draft.nodes, 0.3)) {
    draft.addPod(node, { namespace: draft.otherNamespace, container: { ports: [port(pick([7000, 7000, 7001]))] } });
  }
}

function hostNetwork(draft, { chance, some }) {
  const listed = [];
  for (const { spec, runtime, definition, shards } of draft.components) {
    runtime.containers[0].ports = [{ name: 'client', containerPort: 6000 }];
    // A port that the definition does not list keeps its number, and so can clash with other pods.
    if (chance(0.3)) runtime.containers[0].ports.push({ name: 'metrics', containerPort: 9100 });
    if (chance(0.9)) definition.hostNetwork = { containerPorts: [{ container: 'engine', ports: ['client'] }] };
    if (draft.release === '1.1.0' && chance(0.5)) spec.network = { hostNetwork: true };
    else if (definition.hostNetwork && (shards || chance(0.2))) runtime.hostNetwork = true;
    else if (!shards) listed.push(spec.name);
  }
  if (listed.length > 0) draft.annotations['kubeblocks.io/host-network'] = listed.join(',');
  for (const node of some(draft.nodes, 0.3)) {
    draft.addPod(node, { hostNetwork: true, container: { ports: [{ containerPort: 9100 }] } });
  }
}

// Filters of one `group` set the same fields, so a mix has at most one of them.
export const CAPACITY_FILTERS = [
  { name: 'requests', narrow: requests, group: 'size' },
  { name: 'sidecars and init containers', narrow: sidecars, group: 'size' },
  { name: 'limits as requests', narrow: limits, group: 'size' },
  { name: 'LimitRange defaults', narrow: limitRange },
  { name: 'RuntimeClass', narrow: runtimeClass, group: 'size' },
  { name: 'extended resources', narrow: extendedResources },
  { name: 'pod count', narrow: podCount },
  { name: 'host ports', narrow: hostPorts, group: 'ports' },
  { name: 'host network', narrow: hostNetwork, group: 'ports' },
];
