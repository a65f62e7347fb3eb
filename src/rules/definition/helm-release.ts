// Helm applies custom kinds in alphabetical order, so a Cluster arrives before the definitions of its own release.
// Denying it would make Helm fail, and roll those definitions back. Nothing in the request lists the release's objects.
import { HELM_RELEASE_ANNOTATIONS } from '../../kubeblocks/api/labels.js';
import { quoted } from '../../util/phrases.js';
import type { Rule, RuleContext } from '../rule.js';

const DEFINITION_KINDS = [
  'ClusterDefinition',
  'ComponentDefinition',
  'ComponentVersion',
  'ShardingDefinition',
  'ClusterVersion',
] as const;

interface Marked {
  metadata: { annotations?: Record<string, string> };
}

/** The namespace and name of the release that an object belongs to. Helm adds them as it applies the object. */
function releaseOf({ metadata: { annotations } }: Marked): string | undefined {
  const parts = HELM_RELEASE_ANNOTATIONS.map((key) => annotations?.[key]);
  return parts.every(Boolean) ? parts.join('/') : undefined;
}

function holdsDefinitions(release: string, { state }: RuleContext): boolean {
  return DEFINITION_KINDS.some((kind) => state.lastSeen(kind).some((each) => releaseOf(each) === release));
}

function doubted(rule: Rule, excuse: (release: string, context: RuleContext) => string | undefined): Rule {
  return {
    ...rule,
    check(context) {
      const findings = [...rule.check(context)];
      const isApplied = findings.length > 0 && context.kind === 'Cluster' && context.operation !== 'audit';
      const release = isApplied ? releaseOf(context.plan.cluster) : undefined;
      const note = release && excuse(release, context);
      return note ? findings.map((each) => ({ ...each, message: `${each.message} ${note}`, doubt: true })) : findings;
    },
  };
}

/** For a rule about a definition that is missing: any release may bring one. */
export const unlessHelmBringsIt = (rule: Rule) =>
  doubted(
    rule,
    (release) => `Ignore this if the Helm release ${quoted(release)} brings it: Helm applies Clusters first.`,
  );

/** For a rule about what a definition says: only a release that is seen to hold definitions may be changing it. */
export const unlessHelmChangesIt = (rule: Rule) =>
  doubted(rule, (release, context) =>
    holdsDefinitions(release, context)
      ? `Ignore this if the Helm release ${quoted(release)} changes its definitions too: Helm applies Clusters first.`
      : undefined,
  );
