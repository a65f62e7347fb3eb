import type { Reason } from '../reason.js';
import type { NodeFilter } from './filter.js';

const OTHER_NODE: Reason = {
  cause: 'no-matching-node',
  text: 'do not match the requested node name',
  field: 'nodeName',
};

export const nodeName: NodeFilter = ({ spec }, { nodes }) =>
  spec.nodeName
    ? { classes: nodes.singly, reject: (node) => (node.name === spec.nodeName ? undefined : OTHER_NODE) }
    : undefined;
