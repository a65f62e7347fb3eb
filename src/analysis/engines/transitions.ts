// What an update does to the engine that runs on a component's volumes.
import { stemOf } from '../../kubeblocks/api/patterns.js';
import { at, type FieldPath } from '../../kubernetes/objects/field-path.js';
import type { ComponentPlan, Plan } from '../../plan/plan.js';
import { perPlan, type Facts } from '../facts.js';
import { heldVolumes } from '../storage/held-volumes.js';
import { componentUpdates, engineVersionOf, majorOf } from '../updates.js';
import { roleOf, type Role } from './roles.js';

/** A component that an update keeps. */
export interface Transition {
  before: ComponentPlan;
  after: ComponentPlan;
  was?: Role;
  becomes?: Role;
}

export const transitions = perPlan((facts): Transition[] =>
  componentUpdates(facts).flatMap(({ before, after }) =>
    after && facts.previous
      ? {
          before,
          after,
          was: roleOf(before, facts.previous, facts.config),
          becomes: roleOf(after, facts.plan, facts.config),
        }
      : [],
  ),
);

export const holdsData = ({ before }: Transition, facts: Facts) => heldVolumes(before, facts).length > 0;

const familyOf = ({ engine }: Role) => engine.family ?? engine.title;

/** `related` engines may or may not read each other's files, and so may one that the catalogue lacks. */
export function kinshipOf({ before, after, was, becomes }: Transition): 'same' | 'related' | 'foreign' {
  if (was && becomes) {
    if (was.engine.title === becomes.engine.title) return 'same';
    return familyOf(was) === familyOf(becomes) || was.doubt || becomes.doubt ? 'related' : 'foreign';
  }
  const [from, to] = [before, after].map(({ definition, definitionPattern }) =>
    definition && definitionPattern ? stemOf(definition.metadata.name) : undefined,
  );
  return from && to && from !== to ? 'related' : 'same';
}

export interface MajorChange {
  from: string;
  to: string;
  isDown: boolean;
  path: FieldPath;
}

/** The field by which an update asks for another version. */
function versionPath({ before, after }: Transition, plan: Plan): FieldPath {
  const { serviceVersion, componentDef } = after.spec;
  if (serviceVersion && serviceVersion !== before.spec.serviceVersion) return at(after.path, 'serviceVersion');
  return plan.mode === 'legacy' && !componentDef ? ['spec', 'clusterVersionRef'] : at(after.path, 'componentDef');
}

/** A change of major version, by the component or an instance template, of an engine that cannot take one. */
export function forbiddenMajorChange(transition: Transition, facts: Facts): MajorChange | undefined {
  const { before, after, was } = transition;
  const { plan, previous = plan } = facts;
  if (!was?.engine.cannot?.changeMajorVersion || kinshipOf(transition) === 'foreign') return undefined;
  const stored = engineVersionOf(before, previous);
  const storedByGroup = new Map(before.groups.map(({ id, template }) => [id, template?.serviceVersion]));
  for (const { id, template, paths } of after.groups) {
    const own = template?.serviceVersion;
    const [from, to] = [storedByGroup.get(id) || stored, own || engineVersionOf(after, plan)];
    const step = (majorOf(to) ?? NaN) - (majorOf(from) ?? NaN);
    if (!from || !to || !step) continue;
    const path = own && paths.template ? at(paths.template, 'serviceVersion') : versionPath(transition, plan);
    return holdsData(transition, facts) ? { from, to, isDown: step < 0, path } : undefined;
  }
  return undefined;
}
