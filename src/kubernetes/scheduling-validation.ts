// The API server's validation of a pod's hard scheduling fields, which a CRD's schema does not carry.
import { nearest } from '../text/nearest.js';
import { listed, quoted } from '../text/phrases.js';
import { isLabelKey, isLabelValue, LABEL_SYNTAX } from './label-syntax.js';
import type {
  LabelSelector,
  PodAffinityTerm,
  Requirement,
  Scheduling,
  SpreadConstraint,
  Toleration,
} from './pod-spec.js';
import { childPath } from './shape.js';

export interface Invalid {
  path: string;
  /** A clause, such as `"exists" is not a toleration's operator`. */
  cause: string;
  fix: string;
}

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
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

function labelKey(key: string, path: string): Invalid | undefined {
  if (isLabelKey(key)) return undefined;
  const cause = `${quoted(key)} is not a valid label key`;
  return { path, cause, fix: `after an optional "domain/", use ${LABEL_SYNTAX}.` };
}

function labelValue(value: string, path: string): Invalid | undefined {
  if (isLabelValue(value)) return undefined;
  return { path, cause: `${quoted(value)} is not a valid label value`, fix: `use ${LABEL_SYNTAX}.` };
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
    const cause = 'A toleration with the operator Exists cannot have a value';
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
  return each(written?.matchExpressions, `${path}.matchExpressions`, requirement)[0];
}

function missingTopology(key: string, path: string): Invalid | undefined {
  if (key) return undefined;
  const fix = 'name a node label, such as kubernetes.io/hostname.';
  return { path: `${path}.topologyKey`, cause: 'A topologyKey cannot be empty', fix };
}

function podTerm({ topologyKey, labelSelector, namespaceSelector }: PodAffinityTerm, path: string) {
  return (
    missingTopology(topologyKey, path) ??
    labelKey(topologyKey, `${path}.topologyKey`) ??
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
    missingTopology(topologyKey, path) ??
    oneOf('whenUnsatisfiable', 'DoNotSchedule', 'ScheduleAnyway') ??
    oneOf('nodeAffinityPolicy', 'Honor', 'Ignore') ??
    oneOf('nodeTaintsPolicy', 'Honor', 'Ignore')
  );
}

/** At most one fault for each entry of a list. `path` is where the fields are written. */
export function invalidScheduling(fields: Scheduling, path: string): Invalid[] {
  const { nodeSelector = {}, affinity, tolerations, topologySpreadConstraints } = fields;
  const found = [
    ...each(tolerations, `${path}.tolerations`, toleration),
    ...each(topologySpreadConstraints, `${path}.topologySpreadConstraints`, spread),
  ];
  for (const [key, value] of Object.entries(nodeSelector)) {
    const at = childPath(`${path}.nodeSelector`, key);
    const fault = labelKey(key, at) ?? labelValue(value, at);
    if (fault) found.push(fault);
  }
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
