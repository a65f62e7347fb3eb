import { DEFAULT_CLASS_ANNOTATIONS, type StorageClass } from '../kubernetes/objects.js';
import { unitsOf } from '../kubernetes/quantity.js';
import type { Derivation } from '../state/cluster-state.js';
import { byName } from './catalog.js';
import type { ClaimPlan } from './plan.js';
import type { Member, Planning } from './planning.js';
import { claimTemplatesOf, type Variant } from './variants.js';

const createdAt = ({ metadata }: StorageClass) => Date.parse(metadata.creationTimestamp ?? '') || 0;

/** Among several defaults the newest wins, then the first by name. */
const defaultClass: Derivation<StorageClass | undefined> = {
  from: ['StorageClass'],
  compute: (state) =>
    state
      .list('StorageClass')
      .filter(({ metadata }) => DEFAULT_CLASS_ANNOTATIONS.some((key) => metadata.annotations?.[key] === 'true'))
      .sort((a, b) => createdAt(b) - createdAt(a) || byName(a, b))[0],
};

export function planClaims({ state, settings, name }: Planning, member: Member, variant: Variant): ClaimPlan[] {
  return claimTemplatesOf(variant).map(({ value: template, path }) => {
    const { spec, persistentVolumeClaimName: prefix } = template;
    // To KubeBlocks an empty name means the default, not "no class".
    const className =
      spec.storageClassName || settings.defaultStorageClass || state.derive(defaultClass)?.metadata.name;
    return {
      name: template.name,
      path: member.shortcut ? 'spec.storage' : path,
      sizePath: member.shortcut ? 'spec.storage.size' : `${path}.spec.resources.requests.storage`,
      spec,
      bytes: unitsOf(spec.resources?.requests?.storage),
      classSource: spec.storageClassName ? 'manifest' : settings.defaultStorageClass ? 'operator' : 'kubernetes',
      className,
      storageClass: className ? state.get('StorageClass', className) : undefined,
      claimName: (workload, podName) =>
        prefix ? prefix + podName.slice(`${name}-${workload}`.length) : `${template.name}-${podName}`,
    };
  });
}
