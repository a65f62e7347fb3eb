import { formatPath } from '../../kubernetes/objects/field-path.js';
import { whyPassedOver } from '../../plan/operations/operations.js';
import { choicesNear } from '../../util/nearest.js';
import { quoted } from '../../util/phrases.js';
import type { ObjectRule } from '../rule.js';

export const opsTarget: ObjectRule = {
  id: 'manifest/ops-target',
  action: 'warn',
  reads: 'object',
  kinds: ['OpsRequest'],
  *check(context) {
    const { request, namespace } = context;
    if (!request) return;
    const { ops, cluster, clusterName, strays } = request;
    if (!cluster && !whyPassedOver(ops) && context.needs('Cluster', { namespace })) {
      context.skip(`the Cluster ${clusterName} does not exist yet, so no rule could judge this change to it`);
    }
    for (const { what, name, path, offered } of strays) {
      yield {
        subject: formatPath(path),
        path,
        message: `The Cluster ${clusterName} has no ${what} named ${quoted(name)}, so this part of the request cannot be carried out.`,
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
