import type { Plan } from '../../kubeblocks/plan.js';
import type { ClusterState } from '../../state/cluster-state.js';
import type { Kind } from '../../state/kinds.js';
import { choicesNear, nearest } from '../../text/nearest.js';
import { quoted } from '../../text/phrases.js';
import type { Rule } from '../rule.js';
import { firstOfEach, unresolvedBy } from './unresolved.js';

function installedNames(kind: Kind, state: ClusterState, plan: Plan): string[] {
  const versions =
    kind === 'ClusterVersion'
      ? state.list(kind).filter(({ spec }) => spec.clusterDefinitionRef === plan.clusterDefName)
      : [];
  return (versions.length > 0 ? versions : state.list(kind)).map(({ metadata }) => metadata.name);
}

function fixFor(kind: Kind, name: string, names: string[]): string {
  const install = 'have the addon that provides it installed';
  if (names.length === 0) return `${install}; there is no ${kind} at all.`;
  // A name is often a prefix, so compare it with as much of each installed name.
  const isClose =
    kind === 'ClusterVersion' ||
    nearest(
      name,
      names.flatMap((each) => [each, each.slice(0, name.length)]),
    );
  return isClose
    ? `use ${choicesNear(name, names)}, or ${install}.`
    : `${install}, or use ${choicesNear(name, names)}.`;
}

export const installed: Rule = {
  id: 'definition/installed',
  action: 'deny',
  *check(context) {
    const { plan, state } = context;
    const missing = unresolvedBy(context, 'not-installed');
    // An addon brings its ClusterVersions along with its ClusterDefinition.
    const lacksAddon = missing.some(({ kind }) => kind === 'ClusterDefinition');
    for (const { kind, name, path } of firstOfEach(missing, ({ kind, name }) => kind + name)) {
      if (kind === 'ClusterVersion' && lacksAddon) continue;
      const verb = kind === 'ComponentDefinition' || kind === 'ShardingDefinition' ? 'matches' : 'is named';
      yield {
        subject: `${kind} ${name}`,
        path,
        message: `no installed ${kind} ${verb} ${quoted(name)}, so the operator would create no pods.`,
        fix: fixFor(kind, name, installedNames(kind, state, plan)),
      };
    }
  },
};
