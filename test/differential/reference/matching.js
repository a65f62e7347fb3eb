// Selectors, taints and quantities, written plainly and apart from src/.
import { REQUIRED } from '../generator/draft.js';

const SUFFIXES = { '': 1000, m: 1, k: 1e6, Ki: 1000 * 2 ** 10, Mi: 1000 * 2 ** 20, Gi: 1000 * 2 ** 30 };

/** A quantity as the API server writes it, in thousandths. */
export function thousandths(quantity = '0') {
  const [, digits, suffix] = /^(\d+)(\D*)$/.exec(quantity);
  return Number(digits) * SUFFIXES[suffix];
}

const OPERATORS = {
  In: (value, values) => values.includes(value),
  NotIn: (value, values) => !values.includes(value),
  Exists: (value) => value !== undefined,
  DoesNotExist: (value) => value === undefined,
  Gt: (value, [bound]) => Number(value) > Number(bound),
  Lt: (value, [bound]) => Number(value) < Number(bound),
};

const meets = (labels, requirements = []) =>
  requirements.every(({ key, operator, values }) => OPERATORS[operator](labels[key], values));

export function selects(selector, labels = {}) {
  if (!selector) return false;
  const hasLabels = Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labels[key] === value);
  return hasLabels && meets(labels, selector.matchExpressions);
}

export function selectsNode(nodeSelector, { metadata }) {
  if (!nodeSelector) return true;
  return nodeSelector.nodeSelectorTerms.some(
    ({ matchExpressions, matchFields }) =>
      (matchExpressions || matchFields) &&
      meets(metadata.labels, matchExpressions) &&
      meets({ 'metadata.name': metadata.name }, matchFields),
  );
}

export function wantsNode({ spec }, node) {
  return (
    selects({ matchLabels: spec.nodeSelector }, node.metadata.labels) &&
    selectsNode(spec.affinity?.nodeAffinity?.[REQUIRED], node)
  );
}

export function tolerates({ spec }, taints = []) {
  const covers = (taint) => (toleration) =>
    (!toleration.effect || toleration.effect === taint.effect) &&
    (!toleration.key || toleration.key === taint.key) &&
    (toleration.operator === 'Exists' || toleration.value === taint.value);
  return taints.every((taint) => taint.effect === 'PreferNoSchedule' || spec.tolerations?.some(covers(taint)));
}
