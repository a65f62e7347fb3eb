import { APPS_V1, OWNER_ANNOTATION } from '../../kubeblocks/labels.js';
import type { ComponentPlan, Plan } from '../../kubeblocks/plan.js';
import { childPath } from '../../kubernetes/shape.js';
import type { Finding, Rule } from '../rule.js';

/** Whether the only operator is a 1.0 or 1.1 that takes nothing but what is marked as v1. */
export function takesOnlyV1({ release, installed, takesOtherApiVersions }: Plan): boolean {
  const hasOldOperator = installed.some(({ numbers }) => numbers[0] === 0);
  return (
    Boolean(release.installed) &&
    release.atLeast(1, 0) &&
    !release.atLeast(1, 2) &&
    !hasOldOperator &&
    !takesOtherApiVersions
  );
}

/** The Cluster is marked for an operator that does not run. */
export function isOrphan(plan: Plan): boolean {
  const mark = plan.cluster.metadata.annotations?.[OWNER_ANNOTATION];
  const isForOld = mark
    ? mark !== APPS_V1
    : plan.conversion === 'webhook' && Boolean(plan.cluster.spec.clusterDefinitionRef);
  return isForOld && takesOnlyV1(plan);
}

/** During an upgrade a Cluster goes to the operator that its definitions are marked for, so they must agree. */
function* torn({ mode, cluster, installed, components }: Plan): Iterable<Finding> {
  if (installed.length < 2 || mode !== 'direct' || cluster.metadata.annotations?.[OWNER_ANNOTATION]) return;
  const isNew = ({ definition }: ComponentPlan) => definition?.metadata.annotations?.[OWNER_ANNOTATION] === APPS_V1;
  const [newer, older] = [components.find(isNew), components.find((each) => each.definition && !isNew(each))];
  if (!newer || !older) return;
  yield {
    subject: 'mixed',
    path: `${older.path}.componentDef`,
    message: `The definition ${newer.definition?.metadata.name} is marked for ${APPS_V1} and ${older.definition?.metadata.name} is not, so neither operator would take the Cluster.`,
    fix: 'give every component a definition of the same KubeBlocks release.',
    doubt: true,
  };
}

export const owner: Rule = {
  id: 'version/owner',
  action: 'warn',
  *check({ plan }) {
    yield* torn(plan);
    if (!isOrphan(plan)) return;
    const isMarked = Boolean(plan.cluster.metadata.annotations?.[OWNER_ANNOTATION]);
    const cause = isMarked ? 'its crd-api-version annotation' : 'a converted clusterDefinitionRef';
    yield {
      path: isMarked ? childPath('metadata.annotations', OWNER_ANNOTATION) : 'spec.clusterDefinitionRef',
      message: `KubeBlocks ${plan.release.line} leaves a Cluster with ${cause} to a 0.9 operator, and none was found. Nothing would reconcile it.`,
      fix: isMarked
        ? `for a new Cluster, remove the annotation; an existing one must be upgraded to ${APPS_V1}.`
        : `use apiVersion ${APPS_V1} and write clusterDef.`,
      // The 0.9 operator may run in a namespace that kbguard was not told of.
      doubt: true,
    };
  },
};
