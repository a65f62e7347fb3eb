// Anti-affinity, affinity and topology spread.
import t from 'tap';
import { on } from '../../support/databases.js';
import { table } from '../../support/judging.js';
import { apart, clusterOf, HOSTNAME, node, nodes, sized, ZONE } from '../../support/objects.js';
import {
  avoiding,
  COMPONENT,
  following,
  inZones,
  ofComponents,
  own,
  pod,
  sharded,
  spreading,
  tainted,
  term,
  withNodes,
} from '../../support/scheduling.js';

const replicas = (count, schedulingPolicy, fields) => clusterOf({ replicas: count, schedulingPolicy, ...fields });
const controlPlane = withNodes(nodes(2), tainted('control', 'node-role.kubernetes.io/control-plane'));
const everywhere = (fields) => on(...nodes(3).map((_, i) => pod(`web-${i}`, `node-${i}`, fields)));
const WEB = { app: 'web' };

table(t, 'scheduling/anti-affinity', [
  {
    title: 'the message counts the nodes by reason',
    manifest: replicas(3, apart()),
    objects: controlPlane,
    deny:
      'spec.componentSpecs[0].replicas: 3 replicas of "main" must each have their own node, but only 2 of 3 nodes can take one ' +
      '(1 has the untolerated taint node-role.kubernetes.io/control-plane). Fix: set replicas to 2, add a node, or make the anti-affinity preferred.',
  },
  {
    title: 'zones',
    manifest: replicas(3, apart(ZONE)),
    objects: withNodes(inZones('a', 'a', 'b')),
    deny: /own zone.*only 2 zones/,
  },
  {
    title: 'within each shard',
    manifest: sharded(5, { replicas: 4, schedulingPolicy: apart(HOSTNAME, '') }),
    deny: /4 replicas of each shard.*set replicas to 3/,
  },
  {
    title: 'a term keeps out the pods that it selects, though they declare nothing',
    manifest: ofComponents({ replicas: 3, schedulingPolicy: avoiding(term(HOSTNAME, own())) }, { name: 'proxy' }),
    deny: /4 pods of "main" and "proxy".*set replicas of "main" to 2/,
  },
]);

table(t, 'scheduling', [
  { title: 'as many replicas as nodes', manifest: replicas(3, apart()) },
  { title: 'shards may share nodes', manifest: sharded(5, { replicas: 3, schedulingPolicy: apart(HOSTNAME, '') }) },
  {
    title: 'matchLabelKeys narrows a term to one shard',
    manifest: sharded(5, {
      replicas: 3,
      schedulingPolicy: avoiding(term(HOSTNAME, own(), { matchLabelKeys: [COMPONENT] })),
    }),
  },
  { title: 'a term without a selector', manifest: replicas(4, avoiding({ topologyKey: HOSTNAME })) },
  { title: 'an empty selector', manifest: replicas(4, avoiding(term(HOSTNAME))), deny: /own node/ },
  {
    title: 'a term on another namespace',
    manifest: replicas(4, avoiding(term(HOSTNAME, own(), { namespaces: ['other'] }))),
  },
  {
    title: 'a label that pods get late',
    manifest: replicas(4, avoiding(term(HOSTNAME, own(), { matchLabelKeys: ['controller-revision-hash'] }))),
    warn: /not known yet/,
  },
  {
    title: 'pods to avoid on every node',
    manifest: replicas(1, avoiding(term(HOSTNAME, WEB))),
    objects: everywhere({ labels: WEB }),
    warn: /3 do not match the pod anti-affinity/,
  },
  {
    title: 'the same pods in another namespace',
    manifest: replicas(1, avoiding(term(HOSTNAME, WEB))),
    objects: everywhere({ labels: WEB, namespace: 'other' }),
  },
  {
    title: 'pods of another namespace that repel these',
    manifest: clusterOf(),
    objects: everywhere({ namespace: 'other', ...avoiding(term(HOSTNAME, own(), { namespaceSelector: {} })) }),
    warn: /other pods' anti-affinity/,
  },
  { title: 'no node has the key', manifest: replicas(3, apart(ZONE)), warn: /spreads nothing/ },
  {
    title: 'a misspelt key',
    manifest: replicas(3, apart('kubernetes.io/hostnme')),
    warn: /use the topology key kubernetes.io\/hostname/,
  },
  {
    title: 'one unlabelled node takes all the rest',
    manifest: replicas(4, apart(ZONE)),
    objects: withNodes(inZones('a', 'b', undefined)),
    warn: /cannot keep 4 pods apart/,
  },
  {
    title: 'an unlabelled node that is not needed',
    manifest: replicas(2, apart(ZONE)),
    objects: withNodes(inZones('a', 'b', undefined)),
  },
  { title: 'one replica needs no spreading', manifest: replicas(1, apart(ZONE)) },
]);

const large = { resources: sized('2Gi', '10') };
const together = following(term(ZONE, own('main')));
const proxy = (fields) => ({ name: 'proxy', schedulingPolicy: following(term(HOSTNAME, own('main'))), ...fields });

table(t, 'scheduling', [
  {
    title: 'the first pod may start in the zone that holds them all',
    manifest: replicas(2, together, large),
    objects: withNodes(inZones('a', 'b', 'b')),
  },
  {
    title: 'no zone holds them all',
    manifest: replicas(3, together, large),
    objects: withNodes(inZones('a', 'b', 'b')),
    deny: /podAffinity: .*set replicas to 2/,
  },
  {
    title: 'affinity needs its key',
    manifest: replicas(1, together),
    deny: /missing the label topology.kubernetes.io\/zone/,
  },
  { title: 'a component may follow one that is listed later', manifest: ofComponents(proxy(), {}) },
  {
    title: 'no room beside the component to follow',
    manifest: ofComponents(large, proxy(large)),
    deny: /"main" and "proxy" cannot both be placed/,
  },
  {
    title: 'components that wait for each other',
    manifest: ofComponents({ schedulingPolicy: following(term(HOSTNAME, own('proxy'))) }, proxy()),
    deny: /do not match the pod affinity/,
  },
  {
    title: 'a follower is not blamed for its leader',
    manifest: ofComponents({ resources: sized('2Gi', '20') }, proxy()),
    deny: /pod of "main":/,
  },
  {
    title: 'a pod to follow that may still arrive',
    manifest: replicas(1, following(term(HOSTNAME, WEB))),
    warn: /selects no running pod/,
  },
  {
    title: 'a pod to follow that runs',
    manifest: replicas(2, following(term(HOSTNAME, WEB))),
    objects: on(pod('web', 'node-2', { labels: WEB })),
  },
  {
    title: 'a pod to follow, where pods are unknown',
    manifest: replicas(1, following(term(HOSTNAME, WEB))),
    knowledge: { Pod: 'unknown' },
    skipped: /holds no Pod/,
  },
]);

table(t, 'scheduling', [
  { title: 'an even spread', manifest: replicas(7, spreading(HOSTNAME)) },
  {
    title: 'a tainted node holds the minimum at zero',
    manifest: replicas(3, spreading(HOSTNAME)),
    objects: controlPlane,
    deny: /set replicas to 2, set nodeTaintsPolicy to Honor/,
  },
  {
    title: 'unless taints are honoured',
    manifest: replicas(3, spreading(HOSTNAME, { nodeTaintsPolicy: 'Honor' })),
    objects: controlPlane,
  },
  {
    title: 'ScheduleAnyway never filters',
    manifest: replicas(3, spreading(HOSTNAME, { whenUnsatisfiable: 'ScheduleAnyway' })),
    objects: controlPlane,
  },
  {
    title: 'an empty selector counts no pods',
    manifest: replicas(3, spreading(HOSTNAME, {}, {})),
    objects: controlPlane,
  },
  {
    title: 'too few domains',
    manifest: replicas(4, spreading(HOSTNAME, { minDomains: 4 })),
    deny: /remove minDomains/,
  },
  { title: 'a spread needs its key', manifest: replicas(1, spreading(ZONE)), deny: /label the nodes with/ },
  {
    title: 'a cordoned node holds the minimum only for now',
    manifest: replicas(3, spreading(HOSTNAME)),
    objects: withNodes(nodes(2), node('c', { unschedulable: true })),
    warn: /cordoned/,
  },
  {
    title: "another component's pod can lift the minimum",
    manifest: ofComponents(
      { replicas: 4, schedulingPolicy: spreading(HOSTNAME, {}, own()) },
      { name: 'proxy', schedulingPolicy: { tolerations: [{ operator: 'Exists' }] } },
    ),
    objects: controlPlane,
  },
  {
    title: "so can another owner's",
    manifest: replicas(4, spreading(HOSTNAME, {}, { [COMPONENT]: 'main' })),
    objects: [...controlPlane, pod('other-main-0', 'control', { labels: { [COMPONENT]: 'main' } })],
  },
]);
