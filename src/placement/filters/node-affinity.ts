import type { Reason } from '../reason.js';
import { keysRead, requirementsOf, satisfiesAll, selectsNode } from '../selectors.js';
import type { NodeFilter } from './filter.js';

const SELECTOR: Reason = { cause: 'no-matching-node', text: 'do not match the node selector', field: 'nodeSelector' };
const AFFINITY: Reason = { cause: 'no-matching-node', text: 'do not match the node affinity', field: 'nodeAffinity' };

export const nodeAffinity: NodeFilter = ({ spec }, { nodes }) => {
  const labels = requirementsOf({ matchLabels: spec.nodeSelector });
  const required = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  if (labels.length === 0 && !required) return undefined;
  return {
    classes: nodes.alikeIn([...labels.map(({ key }) => key), ...keysRead(required)]),
    reject(node) {
      if (!satisfiesAll(node.labels, labels)) return SELECTOR;
      return !required || selectsNode(required, node) ? undefined : AFFINITY;
    },
  };
};
