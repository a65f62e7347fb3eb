import { at, formatPath } from '../../kubernetes/objects/field-path.js';
import type { ClaimPlan } from '../../plan/plan.js';
import { choicesNear } from '../../util/nearest.js';
import { quoted } from '../../util/phrases.js';
import type { Finding, Rule } from '../rule.js';

const ACCESS_MODES = ['ReadWriteOnce', 'ReadWriteOncePod', 'ReadWriteMany', 'ReadOnlyMany'];
const REFUSED = 'so Kubernetes would refuse its claims';

function* faultsOf({ name, spec, bytes, path, sizePath }: ClaimPlan): Iterable<Finding> {
  const title = `The claim template ${quoted(name)}`;
  const size = spec.resources?.requests?.storage;
  if (bytes <= 0) {
    const message = `${title} ${size === undefined ? 'requests no size' : `requests a size of ${size}`}, ${REFUSED}.`;
    yield {
      subject: `${name} size`,
      path: sizePath,
      message,
      fix: 'set spec.resources.requests.storage, for example to 20Gi.',
    };
  }
  const wrong = spec.accessModes?.find((mode) => !ACCESS_MODES.includes(mode));
  const place = { subject: `${name} access`, path: at(path, 'spec', 'accessModes') };
  if (!spec.accessModes?.length) {
    yield { ...place, message: `${title} has no access mode, ${REFUSED}.`, fix: 'add "accessModes: [ReadWriteOnce]".' };
  } else if (wrong !== undefined) {
    yield {
      ...place,
      message: `${title} has the unknown access mode ${quoted(wrong)}, ${REFUSED}.`,
      fix: `use ${choicesNear(wrong, ACCESS_MODES)}.`,
    };
  }
}

export const claimFields: Rule = {
  id: 'manifest/claim-fields',
  action: 'deny',
  *check({ plan }) {
    for (const { name: component, groups } of plan.components) {
      const claims = new Map(groups.flatMap((group) => group.claims).map((claim) => [formatPath(claim.path), claim]));
      for (const claim of claims.values()) for (const fault of faultsOf(claim)) yield { component, ...fault };
    }
  },
};
