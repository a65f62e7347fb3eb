// What a review has, found in one pass. A rule that names some of these in `onlyWith` runs only where one is present.
import type { Engine } from '../config/engines.js';
import type { ClaimTemplate, Cluster, ComponentSpec, InstanceTemplate } from '../kubeblocks/api/cluster.js';
import { CHART_LABEL, EXTRA_ENV_ANNOTATION, RESTORE_ANNOTATION } from '../kubeblocks/api/labels.js';
import type { Plan } from '../plan/plan.js';
import type { Kind } from '../state/kinds.js';
import { knownGroups } from './engines/roles.js';
import type { Facts } from './facts.js';
import { enforcedStandard } from './pod-security.js';
import { writtenParts } from './written-parts.js';

/** A field that the Cluster sets, in its spec or in any component, template or claim template. */
type Field = keyof Cluster['spec'] | keyof ComponentSpec | keyof InstanceTemplate | keyof ClaimTemplate;

/** What policies/engines.yaml says of one of its engines, such as `quorum`. */
type EngineTrait = keyof Engine;

/** A kind that is not known may be there, and its rule has to say that it was skipped. */
const mayHave = (kind: Kind, { plan: { namespace }, state }: Facts) =>
  !state.knows(kind, { namespace }) || state.list(kind, namespace).length > 0;

const anyPod = ({ components }: Plan, field: 'runtimeClassName' | 'schedulerName') =>
  components.some(({ groups }) => groups.some(({ pod }) => pod[field]));

const DERIVED = {
  unresolvedDefinition: ({ plan }) => plan.unresolved.length > 0,
  droppedField: ({ plan }) => plan.dropped.length > 0,
  sharding: ({ plan }) => plan.components.some(({ sharding }) => sharding),
  runtimeClass: ({ plan }) => anyPod(plan, 'runtimeClassName'),
  scheduler: ({ plan }) => anyPod(plan, 'schedulerName'),
  chartLabel: ({ plan }) => plan.cluster.metadata.labels?.[CHART_LABEL] !== undefined,
  extraEnvAnnotation: ({ plan }) => plan.cluster.metadata.annotations?.[EXTRA_ENV_ANNOTATION] !== undefined,
  restoreAnnotation: ({ plan }) => plan.cluster.metadata.annotations?.[RESTORE_ANNOTATION] !== undefined,
  resourceQuota: (facts) => mayHave('ResourceQuota', facts),
  limitRange: (facts) => mayHave('LimitRange', facts),
  podSecurity: ({ plan, state }) =>
    enforcedStandard(state.get('Namespace', plan.namespace)?.metadata.labels) !== undefined,
} satisfies Record<string, (facts: Facts) => boolean>;

const DERIVATIONS = Object.entries(DERIVED);

/** The last three come from the review, not from its plan. */
export type Feature = Field | EngineTrait | keyof typeof DERIVED | 'request' | 'schemaProblem' | 'kbcliVersion';

export function addFeaturesOfPlan(features: Set<Feature>, facts: Facts): void {
  const addKeys = (record: object) => {
    for (const key in record) features.add(key as Feature);
  };
  addKeys(facts.plan.cluster.spec);
  for (const { part } of writtenParts(facts.plan)) {
    addKeys(part);
    part.volumeClaimTemplates?.forEach(addKeys);
  }
  for (const { role } of knownGroups(facts)) addKeys(role.engine);
  for (const [feature, isPresent] of DERIVATIONS) if (isPresent(facts)) features.add(feature as Feature);
}
