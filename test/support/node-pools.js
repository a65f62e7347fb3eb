// Builders for the tests of Karpenter's NodePools and of DaemonSets.
import { node, ZONE } from './objects.js';

export const TYPE = 'node.kubernetes.io/instance-type';
export const ARCH = 'kubernetes.io/arch';
export const instance = (part) => `karpenter.k8s.aws/instance-${part}`;

export const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };

export const has = (key, operator, ...values) => ({ key, operator, values: values.map(String) });

/** The NodePool `databases`, whose nodes have the label pool=databases. */
export const nodePool = (requirements = [], { name = 'databases', status, taints, startupTaints, ...spec } = {}) => ({
  apiVersion: 'karpenter.sh/v1',
  kind: 'NodePool',
  metadata: { name },
  spec: {
    template: { metadata: { labels: { pool: name } }, spec: { nodeClassRef, requirements, taints, startupTaints } },
    ...spec,
  },
  status,
});

/** A node of that pool with 4 CPUs and 32Gi. */
export function member(name, { labels, ...fields } = {}) {
  const own = { 'karpenter.sh/nodepool': 'databases', pool: 'databases', [TYPE]: 'r6i.xlarge', [ZONE]: 'eu-1a' };
  const made = node(name, { labels: { ...own, ...labels }, allocatable: { cpu: '3920m', memory: '30Gi' }, ...fields });
  return { ...made, status: { ...made.status, capacity: { cpu: '4', memory: '31Gi' } } };
}

export const daemonSet = (requests, spec = {}, name = 'agent') => ({
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  metadata: { name, namespace: 'kube-system' },
  spec: { template: { spec: { containers: [{ name, resources: { requests } }], ...spec } } },
});
