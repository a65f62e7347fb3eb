import { choicesNear } from '../../text/nearest.js';
import { quoted } from '../../text/phrases.js';
import type { Rule } from '../rule.js';

export const opsTarget: Rule = {
  id: 'manifest/ops-target',
  action: 'warn',
  judges: 'request',
  *check(context) {
    const { opsRequest, plan } = context;
    if (opsRequest?.unknownCluster !== undefined && context.needs('Cluster', { namespace: plan.namespace })) {
      context.skip(
        `the Cluster ${opsRequest.unknownCluster} does not exist yet, so no rule could judge this change to it`,
      );
    }
    for (const { what, name, path, offered } of opsRequest?.strays ?? []) {
      yield {
        subject: path,
        path,
        message: `The Cluster ${plan.name} has no ${what} named ${quoted(name)}, so this part of the request cannot be carried out.`,
        fix:
          offered.length > 0
            ? `use ${choicesNear(name, offered)}.`
            : `remove this entry: there is no ${what} to change.`,
        // Requests queue, and an earlier one may add it.
        doubt: true,
      };
    }
  },
};
