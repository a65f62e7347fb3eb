// Helm applies custom kinds in alphabetical order, so a Cluster arrives before the definitions of its own release.
// Denying it would make Helm fail, and roll those definitions back. Nothing in the request lists the release's objects.
import { perPlan } from '../../analysis/facts.js';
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

const releasesWithDefinitions = perPlan(
  ({ state }) => new Set(DEFINITION_KINDS.flatMap((kind) => state.lastSeen(kind).map(releaseOf))),
);

/** Anybody can write Helm's annotations, so they count only where the skip annotation would. */
function takesOwnersWord({ id }: Rule, { skipAnnotation: { allowed, forbiddenRules } }: Config): boolean {
  return allowed && !forbiddenRules.some((pattern) => pattern === 'definition' || matchesWildcard(pattern, id));
}

/** What the release may be about to do, if anything, as the end of a clause. */
type MayDo = (release: string, context: RuleContext) => string | undefined;

function caveatOf(rule: Rule, mayDo: MayDo, context: RuleContext): { note: string; doubt: boolean } | undefined {
  const isApplied = context.kind === 'Cluster' && context.operation !== 'audit';
  const release = isApplied ? releaseOf(context.plan.cluster) : undefined;
  const deed = release && mayDo(release, context);
  if (!deed) return undefined;
  const doubt = takesOwnersWord(rule, context.config);
  const condition = `the Helm release ${quoted(release)} ${deed}`;
  const advice = doubt ? `Ignore this if ${condition}` : `If ${condition}, that needs a release of its own`;
  return { note: `${advice}: Helm applies Clusters first.`, doubt };
}

function doubted(rule: Rule, mayDo: MayDo): Rule {
  return {
    ...rule,
    *check(context) {
      for (const finding of rule.check(context)) {
        const caveat = caveatOf(rule, mayDo, context);
        yield caveat
          ? { ...finding, message: `${finding.message} ${caveat.note}`, doubt: caveat.doubt || finding.doubt }
          : finding;
      }
    },
  };
}

/** For a rule about a definition that is missing: any release may bring one. */
export const unlessHelmBringsIt = (rule: Rule) => doubted(rule, () => 'brings it');

/** For a rule about what a definition says: only a release that is seen to hold definitions may be changing it. */
export const unlessHelmChangesIt = (rule: Rule) =>
  doubted(rule, (release, context) =>
    releasesWithDefinitions(context).has(release) ? 'changes its definitions too' : undefined,
  );
