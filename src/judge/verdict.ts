import type { Addition, Tally } from '../analysis/quota/tally.js';
import type { Edit } from '../kubernetes/objects/edit.js';
import type { FieldPath } from '../kubernetes/objects/field-path.js';
import type { ShapeProblem } from '../kubernetes/objects/shape.js';
import type { JudgedKind, RuleId } from '../rules/rule.js';

/** One object to judge. The webhook and the CLI each build this, and nothing else decides the verdict. */
export interface Review {
  /** A Cluster or an OpsRequest, as it was sent or written. */
  object: unknown;
  /** The stored Cluster, which makes this an update. */
  oldObject?: unknown;
  /** Used when the object names none. */
  namespace: string;
  user?: string;
  /** The object is a stored Cluster: report its faults as they stand. */
  audit?: boolean;
  /** These overrule the annotation and the operator's Deployment. */
  kbcliVersion?: string;
  kubeblocksVersion?: string;
  /** What the CRD's schema says of the object. An API server has checked this before any webhook is called. */
  schemaProblems?: ShapeProblem[];
  /** The Clusters of its namespace that were checked before it in the same run. */
  tally?: Tally;
  /** Asked before each rule. Once it says yes, the remaining rules are skipped. */
  outOfTime?: () => boolean;
}

export interface JudgedFinding {
  rule: RuleId;
  field: FieldPath;
  /** `field`, written out. */
  path: string;
  message: string;
  fix: string;
  /** The value that the fix proposes. */
  suggestion?: { path: string; value: number | string };
  /** Set when the fix has one evident answer. */
  edits?: Edit[];
  action: 'deny' | 'warn' | 'audit';
  waived?: { reason: string };
  /** The skip annotation could not waive it. */
  unwaivable?: boolean;
}

/** Why most rules are skipped for an object that has to be mended first. */
export const NO_SOUND_PLAN = {
  malformed: 'the manifest has values of the wrong type',
  tooLarge: "the Cluster is beyond kbguard's limits",
};

export interface Skipped {
  rule: RuleId;
  reason: string;
  /** A kind is stale or forbidden, the rule threw, or time or steps ran out. The webhook warns only of these. */
  degraded: boolean;
  /** Why, if it is degraded. */
  cause?: 'stale' | 'forbidden' | 'error' | 'time' | 'steps';
  /** What the rule threw, for the log. */
  error?: unknown;
}

export interface Verdict {
  kind: JudgedKind;
  namespace: string;
  /** Or its `generateName`. */
  name: string;
  allowed: boolean;
  /** Denials first. */
  findings: JudgedFinding[];
  skipped: Skipped[];
  /** Why no rule ran, such as "the operator made this write". */
  passedOver?: string;
  /** What it adds to its namespace's quotas, if the review had a tally. */
  additions?: Addition[];
  /** The work that it took, out of the review's budget. */
  steps: number;
}
