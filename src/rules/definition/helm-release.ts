// Helm applies custom kinds in alphabetical order, so a Cluster arrives before the definitions of its own release.
// Denying it would make Helm fail, and roll those definitions back. Nothing in the request lists the release's objects.
import type { Config } from '../../config/config.js';
import { HELM_RELEASE_ANNOTATIONS } from '../../kubeblocks/api/labels.js';
import { quoted } from '../../util/phrases.js';
import { matchesWildcard } from '../../util/wildcard.js';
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

/** Anybody can write Helm's annotations, so they count only where the skip annotation would. */
function takesOwnersWord({ id }: Rule, { skipAnnotation: { allowed, forbiddenRules } }: Config): boolean {
  return allowed && !forbiddenRules.some((pattern) => pattern === 'definition' || matchesWildcard(pattern, id));
}

/** `mayDo` says what the release may be about to do, if anything. */
function doubted(rule: Rule, mayDo: (release: string, context: RuleContext) => string | undefined): Rule {
  return {
    ...rule,
    check(context) {
      const findings = [...rule.check(context)];
      const isApplied = findings.length > 0 && context.kind === 'Cluster' && context.operation !== 'audit';
      const release = isApplied ? releaseOf(context.plan.cluster) : undefined;
      const deed = release && mayDo(release, context);
      if (!deed) return findings;
      const doubt = takesOwnersWord(rule, context.config);
      const condition = `the Helm release ${quoted(release)} ${deed}`;
      const note = doubt ? `Ignore this if ${condition}` : `If ${condition}, that needs a release of its own`;
      return findings.map((each) => ({
        ...each,
        message: `${each.message} ${note}: Helm applies Clusters first.`,
        doubt: doubt || each.doubt,
      }));
    },
  };
}

/** For a rule about a definition that is missing: any release may bring one. */
export const unlessHelmBringsIt = (rule: Rule) => doubted(rule, () => 'brings it');

/** For a rule about what a definition says: only a release that is seen to hold definitions may be changing it. */
export const unlessHelmChangesIt = (rule: Rule) =>
  doubted(rule, (release, context) => (holdsDefinitions(release, context) ? 'changes its definitions too' : undefined));
