// The API server's validation of a pod's hard scheduling fields, which a CRD's schema does not carry.
import { nearest } from '../text/nearest.js';
import { listed, quoted } from '../text/phrases.js';
import { isLabelKey, isLabelValue, LABEL_KEY_FIX, LABEL_SYNTAX } from './label-syntax.js';
import {
  REQUIRED,
  type LabelSelector,
  type PodAffinityTerm,
  type Requirement,
  type Scheduling,
  type SpreadConstraint,
  type Toleration,
} from './pod-spec.js';
import { childPath } from './shape.js';

export interface Invalid {
  path: string;
  /** A clause, such as `"exists" is not a toleration's operator`. */
  cause: string;
  fix: string;
  /** The operator may yet make it valid. */
  unsure?: boolean;
}

const SET_OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'];
const COMPARISONS = ['Gt', 'Lt'];

function each<T>(entries: T[] | undefined, path: string, check: (entry: T, path: string) => Invalid | undefined) {
  return entries?.flatMap((entry, i) => check(entry, `${path}[${i}]`) ?? []) ?? [];
}

function choice(value: string | undefined, allowed: string[], what: string, path: string): Invalid | undefined {
  if (value === undefined || allowed.includes(value)) return undefined;
  const meant = value && nearest(value, allowed);
  return { path, cause: `${quoted(value)} is not ${what}`, fix: `write ${meant || listed(allowed, 'or')}.` };
}

const isPlaceholder = (text: string) => text.includes('$(');

function labelKey(key: string, path: string): Invalid | undefined {
  if (isLabelKey(key)) return undefined;
  const cause = `${quoted(key)} is not a valid label key`;
  return {
    path,
    cause,
    fix: LABEL_KEY_FIX,
    unsure: isPlaceholder(key),
  };
}

function labelValue(value: string, path: string): Invalid | undefined {
  if (isLabelValue(value)) return undefined;
  return {
    path,
    cause: `${quoted(value)} is not a valid label value`,
    fix: `use ${LABEL_SYNTAX}.`,
    unsure: isPlaceholder(value),
  };
}

function labelMap(labels: Record<string, string> | undefined, path: string): Invalid[] {
  return Object.entries(labels ?? {}).flatMap(([key, value]) => {
    if (isLabelKey(key) && isLabelValue(value)) return [];
    const at = childPath(path, key);
    return labelKey(key, at) ?? labelValue(value, at) ?? [];
  });
}

function toleration(
  { key, operator, value, effect, tolerationSeconds }: Toleration,
  path: string,
): Invalid | undefined {
  // Kubernetes 1.35 brings comparisons to tolerations.
  const isComparison = COMPARISONS.includes(operator ?? '');
  const misspelt =
    choice(
      (!isComparison && operator) || undefined,
      ['Equal', 'Exists'],
      "a toleration's operator",
      `${path}.operator`,
    ) ??
    choice(effect || undefined, ['NoSchedule', 'PreferNoSchedule', 'NoExecute'], "a taint's effect", `${path}.effect`);
  if (misspelt) return misspelt;
  if (operator === 'Exists' && value) {
    const cause = `The toleration${key ? ` of ${quoted(key)}` : ''} cannot have a value, as its operator is Exists`;
    return { path: `${path}.value`, cause, fix: 'remove the value, or use the operator Equal.' };
  }
  if (operator !== 'Exists' && !key) {
    const cause = 'A toleration without a key needs the operator Exists';
    return { path, cause, fix: "give the taint's key, or use the operator Exists to tolerate every taint." };
  }
  if (tolerationSeconds !== undefined && effect !== 'NoExecute') {
    const cause = 'tolerationSeconds needs the effect NoExecute';
    return { path: `${path}.tolerationSeconds`, cause, fix: 'remove it, or set that effect.' };
  }
  return (key ? labelKey(key, `${path}.key`) : undefined) ?? labelValue(value ?? '', `${path}.value`);
}

function requirement({ key, operator, values = [] }: Requirement, path: string, operators = SET_OPERATORS) {
  const wrong =
    choice(operator, operators, "a selector's operator", `${path}.operator`) ?? labelKey(key, `${path}.key`);
  if (wrong) return wrong;
  const takes = (amount: string, fix: string): Invalid => ({
    path: `${path}.values`,
    cause: `The operator ${operator} takes ${amount}`,
    fix,
  });
  if (COMPARISONS.includes(operator)) return values.length === 1 ? undefined : takes('one value', 'give one number.');
  if (operator.endsWith('In')) {
    return values.length > 0 ? undefined : takes('at least one value', 'list the values, or use the operator Exists.');
  }
  return values.length === 0 ? undefined : takes('no values', 'remove the values, or use the operator In or NotIn.');
}

function selector(written: LabelSelector | undefined, path: string): Invalid | undefined {
  const ofLabels = (entry: Requirement, at: string) =>
    requirement(entry, at) ?? each(entry.values, `${at}.values`, labelValue)[0];
  return (
    labelMap(written?.matchLabels, `${path}.matchLabels`)[0] ??
    each(written?.matchExpressions, `${path}.matchExpressions`, ofLabels)[0]
  );
}

function missingTopology(key: string, path: string): Invalid | undefined {
  if (key) return undefined;
  const fix = 'name a node label, such as kubernetes.io/hostname.';
  return { path, cause: 'A topologyKey cannot be empty', fix };
}

export function invalidTopologyKey(key: string, path: string): Invalid | undefined {
  return missingTopology(key, path) ?? labelKey(key, path);
}

function podTerm({ topologyKey, labelSelector, namespaceSelector }: PodAffinityTerm, path: string) {
  return (
    invalidTopologyKey(topologyKey, `${path}.topologyKey`) ??
    selector(labelSelector, `${path}.labelSelector`) ??
    selector(namespaceSelector, `${path}.namespaceSelector`)
  );
}

function spread(constraint: SpreadConstraint, path: string): Invalid | undefined {
  const { topologyKey, whenUnsatisfiable, minDomains } = constraint;
  for (const field of ['maxSkew', 'minDomains'] as const) {
    if ((constraint[field] ?? 1) > 0) continue;
    return { path: `${path}.${field}`, cause: `${field} must be above 0`, fix: 'set it to 1 or more.' };
  }
  if (minDomains !== undefined && whenUnsatisfiable === 'ScheduleAnyway') {
    const cause = 'minDomains cannot be combined with ScheduleAnyway';
    return { path: `${path}.minDomains`, cause, fix: 'remove it, or use DoNotSchedule.' };
  }
  const oneOf = (field: 'whenUnsatisfiable' | 'nodeAffinityPolicy' | 'nodeTaintsPolicy', ...allowed: string[]) =>
    choice(constraint[field], allowed, `a value of ${field}`, `${path}.${field}`);
  return (
    missingTopology(topologyKey, `${path}.topologyKey`) ??
    selector(constraint.labelSelector, `${path}.labelSelector`) ??
    oneOf('whenUnsatisfiable', 'DoNotSchedule', 'ScheduleAnyway') ??
    oneOf('nodeAffinityPolicy', 'Honor', 'Ignore') ??
    oneOf('nodeTaintsPolicy', 'Honor', 'Ignore')
  );
}

function repeatedSpread(constraints: SpreadConstraint[] | undefined, path: string): Invalid[] {
  const seen = new Set<string>();
  return each(constraints, path, ({ topologyKey, whenUnsatisfiable }, at) => {
    const pair = `${topologyKey} and ${whenUnsatisfiable}`;
    if (!seen.has(pair)) return void seen.add(pair);
    // Merging an instance template's constraints can drop one of the two.
    return { path: at, cause: `Two spread constraints have ${pair}`, fix: 'keep one of them.', unsure: true };
  });
}

/** At most one fault for each entry of a list. `path` is where the fields are written. */
export function invalidScheduling(fields: Scheduling, path: string): Invalid[] {
  const { nodeSelector, affinity, tolerations, topologySpreadConstraints } = fields;
  const found = [
    ...each(tolerations, `${path}.tolerations`, toleration),
    ...each(topologySpreadConstraints, `${path}.topologySpreadConstraints`, spread),
    ...repeatedSpread(topologySpreadConstraints, `${path}.topologySpreadConstraints`),
    ...labelMap(nodeSelector, `${path}.nodeSelector`),
  ];
  if (!affinity) return found;
  const ofNodes = (entry: Requirement, at: string) => requirement(entry, at, [...SET_OPERATORS, ...COMPARISONS]);
  return found.concat(
    each(
      affinity.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms,
      `${path}.affinity.nodeAffinity.${REQUIRED}.nodeSelectorTerms`,
      ({ matchExpressions }, at) => each(matchExpressions, `${at}.matchExpressions`, ofNodes)[0],
    ),
    each(affinity.podAffinity?.[REQUIRED], `${path}.affinity.podAffinity.${REQUIRED}`, podTerm),
    each(affinity.podAntiAffinity?.[REQUIRED], `${path}.affinity.podAntiAffinity.${REQUIRED}`, podTerm),
  );
}
