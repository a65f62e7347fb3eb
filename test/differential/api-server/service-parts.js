// Makes a Service's spec. Addresses and node ports stay in the test server's ranges, which kbguard cannot know
// and a dry run does not check.
import { times } from '../../support/random.js';
import { labels } from './pod-parts.js';

const port = (v, i, count, hasNodePort) => ({
  name: v.text(count > 1 ? [`port-${i}`] : [undefined, 'db'], [undefined, 'port-0']),
  port: v.choose([6379 + i], [0, 6379, 65_535, 65_536]),
  protocol: v.text([undefined, 'TCP', 'UDP'], ['HTTP', 'SCTP']),
  targetPort: v.chance(0.5) ? v.choose([undefined, 6379], [0, -1, 70_000]) : v.text(['db'], ['6379', 'a--b', '']),
  appProtocol: v.text([undefined, 'example.com/resp']),
  nodePort: v.choose(hasNodePort ? [undefined, 30_100 + i] : [undefined], [30_100, 0]),
});

export function serviceSpec(v) {
  const type = v.text([undefined, 'ClusterIP', 'NodePort', 'LoadBalancer', 'LoadBalancer', 'ExternalName']);
  const [isBalancer, isName] = [type === 'LoadBalancer', type === 'ExternalName'];
  const isExternal = isBalancer || type === 'NodePort';
  /** A field that suits only some types is oddly given to the others too. */
  const only = (suits, make) => ((suits ? v.chance(0.4) : v.isOdd() && v.chance(0.3)) ? make() : undefined);
  const count = v.choose([1, 1, 2], [0]);
  return {
    type,
    ports: times(count, (i) => port(v, i, count, isExternal)),
    selector: v.maybe(() => labels(v), 0.2),
    clusterIP: only(!isName, () =>
      v.choose(isExternal ? [''] : ['None', ''], ['None', 'none', '127.96.9.9', '127.96.9']),
    ),
    clusterIPs: only(false, () => v.pick([['None'], ['127.96.9.9']])),
    ipFamilies: only(!isName, () => v.choose([['IPv4']], [['ipv4'], ['IPv4', 'IPv4']])),
    ipFamilyPolicy: only(!isName, () => v.text(['SingleStack', 'PreferDualStack'])),
    externalName: isName ? v.text(['db.example', 'db.example.'], [undefined, '.']) : only(false, () => 'Not a name'),
    externalIPs: only(!isName, () => [
      v.text(['192.0.2.1'], ['0.0.0.0', '127.0.0.2', '169.254.0.1', '224.0.0.5', '::1']),
    ]),
    externalTrafficPolicy: only(isExternal, () => v.text(['Local', 'Cluster'])),
    internalTrafficPolicy: only(true, () => v.text(['Local', 'Cluster'], [''])),
    healthCheckNodePort: only(false, () => v.pick([30_200, 70_000])),
    allocateLoadBalancerNodePorts: only(isBalancer, () => v.chance(0.5)),
    loadBalancerClass: only(isBalancer, () => v.text(['example.com/lb'], [''])),
    loadBalancerSourceRanges: only(isBalancer, () => [
      v.text(['10.0.0.0/8', 'fd00::/64'], ['10.0.0.1', '10.0.0.1/8', '10.0.0.0/33']),
    ]),
    sessionAffinity: only(true, () => v.text(['ClientIP', 'None'])),
    sessionAffinityConfig: only(true, () => ({ clientIP: { timeoutSeconds: v.choose([60, 86_400], [0, 86_401]) } })),
  };
}
