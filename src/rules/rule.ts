import type { Config, Policy } from '../config/config.js';
import type { Stray } from '../kubeblocks/cluster-draft.js';
import type { Plan } from '../kubeblocks/plan.js';
import type { ShapeProblem } from '../kubernetes/shape.js';
import type { ClusterState } from '../state/cluster-state.js';
import type { Scope } from '../state/coverage.js';
import type { Kind } from '../state/kinds.js';

export type RuleId = `${Policy}/${string}`;

/** What a rule reports. Whether it denies is the engine's decision. */
export interface Finding {
  /** With the rule, these two are the finding's key across an update: names, never an index or a changing number. */
  component?: string;
  subject?: string;
  /** The manifest field to look at. It need not be written there. */
  path: string;
  /** Whole sentences, on one line, with the facts and their numbers. */
  message: string;
  /** Follows "Fix: ", so it starts in lower case. */
  fix: string;
  /** How far off it is, such as pods unplaced or bytes short. An update that raises it makes the fault worse. */
  excess?: number;
  /** Not proven, or it may pass: this warns at most, whatever the configuration says. */
  doubt?: boolean;
  /** The API server would refuse the object in any case, so no kind of update excuses this. */
  refusedAnyway?: boolean;
  /** The number that the fix proposes, as data. */
  suggestion?: { path: string; value: number | string };
}

/** Ends a part of a fix that an OpsRequest has no field for. */
export const IN_THE_CLUSTER = 'in the Cluster';

export interface OpsFacts {
  apiVersion: string;
  /** The name of its Cluster, if that was not found. */
  unknownCluster?: string;
  strays: Stray[];
  /** Whether the request sets this field of the Cluster. */
  sets(path: string): boolean;
}

export interface RuleContext {
  plan: Plan;
  /** The stored Cluster's plan; absent on create. It is `plan` itself when the stored Cluster is being judged. */
  previous?: Plan;
  operation: 'create' | 'update' | 'audit';
  state: ClusterState;
  config: Config;
  /** The kbcli to judge, if one was stated and it is new. */
  kbcliVersion?: string;
  /** Set when `plan` is of the Cluster that an OpsRequest would produce. */
  opsRequest?: OpsFacts;
  /** What the CRD's schema, or kbguard's own reading, says is malformed. */
  schemaProblems: ShapeProblem[];
  /** Whether absence within `scope` is a fact. If it is not, the rule is noted as skipped. */
  needs(kind: Kind, scope?: Scope): boolean;
  /** For kinds that are assumed empty when unknown: false, and noted as skipped, only if one is stale or forbidden. */
  trusts(...kinds: Kind[]): boolean;
  /** Notes that the rule, or a part of it, could not be checked. */
  skip(reason: string): void;
}

/** A rule does no I/O. Its text for users is its section in docs/rules/. */
export interface Rule {
  id: RuleId;
  /** What its findings do unless the configuration says otherwise. */
  action: 'deny' | 'warn';
  /**
   * By default a rule judges the plan, and runs only when there is a sound one that changed. `request` rules judge the
   * object as sent and always run. The `size` rule also runs when the Cluster is too large to plan.
   */
  judges?: 'request' | 'size';
  /** Rules that name different causes of one fault share a family, so that a new cause is not a new fault. */
  family?: string;
  /** The first snapshot revision that keeps the fields it reads. */
  revision?: number;
  check(context: RuleContext): Iterable<Finding>;
}

/** Shares one computation among the rules that judge a plan. Call `needs` in each rule, not in here. */
export function perPlan<T, Context extends { plan: Plan } = RuleContext>(
  compute: (context: Context) => T,
): (context: Context) => T {
  // A review has at most two plans and runs to its end at once. A WeakMap would cost more than most rules do.
  let last: { plan: Plan; result: T } | undefined;
  let earlier: typeof last;
  return (context) => {
    const { plan } = context;
    if (last?.plan === plan) return last.result;
    if (earlier?.plan === plan) return earlier.result;
    const result = compute(context);
    [earlier, last] = [last, { plan, result }];
    return result;
  };
}
