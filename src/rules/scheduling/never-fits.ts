// One rule for each cause that can keep pods Pending for good.
import { CAUSES } from '../../placement/reason.js';
import type { Rule } from '../rule.js';
import { assess } from '../../analysis/scheduling/assess.js';
import { doubtOf } from './doubts.js';
import { restsOnInvalidField, wasHidden } from './refused.js';
import { remedy } from './remedies.js';
import { mayBeOld, standingOf } from '../../analysis/scheduling/updates.js';
import { causeOf, describeFault } from './wording.js';

const SCALE_FROM_ZERO =
  "If a node pool that scales from zero would match, declare it in kbguard's scheduling.nodePools.";

export const neverFits = CAUSES.map((cause): Rule => ({
  id: `scheduling/${cause}`,
  action: 'deny',
  family: 'scheduling/never-fits',
  *check(context) {
    if (!context.needs('Node')) return;
    const assessment = assess(context);
    if (assessment.outcome !== 'never') return;
    const { faults, inquiry } = assessment;
    for (const fault of faults) {
      if (causeOf(fault) !== cause || restsOnInvalidField(fault, context)) continue;
      const doubt = doubtOf(fault, context);
      const hasPools = context.config.scheduling.nodePools.length > 0;
      const hint = cause === 'no-matching-node' && !hasPools ? SCALE_FROM_ZERO : undefined;
      yield {
        ...standingOf(fault, faults, context),
        ...remedy(fault, faults, inquiry, context),
        message: [describeFault(fault, 'never'), doubt ?? hint].filter(Boolean).join(' '),
        doubt: doubt !== undefined || mayBeOld(context) || wasHidden(fault, context),
      };
    }
  },
}));
