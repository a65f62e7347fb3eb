import type { Figure } from '../../config/engines.js';
import { millisOf, unitsOf } from '../../kubernetes/quantity.js';
import { about, distinct } from '../groups.js';
import type { Finding, Rule, RuleContext } from '../rule.js';
import { sizeOf } from '../storage/claims.js';
import { knownGroups } from './recognise.js';

function* findings(context: RuleContext): Iterable<Finding> {
  for (const entry of knownGroups(context)) {
    const { group, role } = entry;
    const { cpu, claimSizes, title } = role.engine;
    const advise = (what: string, written: string, { size, basis }: Figure, path: string, excess: number): Finding => ({
      ...about(entry, path, what),
      message: `The ${what} of ${group.title} is ${written}; ${size} is recommended for ${title}: ${basis}.`,
      fix: `set it to ${size}.`,
      suggestion: { path, value: String(size) },
      excess,
      doubt: role.doubt,
    });
    const cores = group.resources?.limits?.cpu;
    if (cpu && cores !== undefined && millisOf(cores) > 0) {
      const short = millisOf(String(cpu.size)) - millisOf(cores);
      if (short > 0) yield advise('CPU limit', cores, cpu, group.paths.resource('limits', 'cpu'), short);
    }
    for (const [name, figure] of Object.entries(claimSizes ?? {})) {
      const claim = group.claims.find((candidate) => candidate.name === name);
      if (!claim?.bytes) continue;
      const short = unitsOf(String(figure.size)) - claim.bytes;
      if (short > 0) yield advise(`claim "${name}"`, sizeOf(claim), figure, claim.sizePath, short);
    }
  }
}

export const recommendedSize: Rule = {
  id: 'engine/recommended-size',
  action: 'warn',
  check: (context) => distinct(findings(context)),
};
