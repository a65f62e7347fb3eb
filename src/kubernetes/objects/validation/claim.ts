// The API server's validation of a PersistentVolumeClaim's spec.
import { choicesNear } from '../../../util/nearest.js';
import { quoted } from '../../../util/phrases.js';
import type { ClaimSpec } from '../core-kinds.js';
import { at, type FieldPath } from '../field-path.js';
import { unitsOf } from '../quantity.js';
import { choice, found, subdomain, type Fault, type Invalid } from './checks.js';
import { invalidSelector } from './scheduling.js';

const ACCESS_MODES = ['ReadWriteOnce', 'ReadWriteOncePod', 'ReadWriteMany', 'ReadOnlyMany'];

function size(storage: string | undefined, path: FieldPath, owner: string): Fault {
  if (unitsOf(storage) > 0) return undefined;
  const cause = `${owner} ${storage === undefined ? 'requests no size' : `requests a size of ${storage}`}`;
  return { path, cause, fix: 'set spec.resources.requests.storage, for example to 20Gi.' };
}

function access(modes: string[], path: FieldPath, owner: string): Fault {
  if (modes.length === 0)
    return { path, cause: `${owner} has no access mode`, fix: 'add "accessModes: [ReadWriteOnce]".' };
  const wrong = modes.find((mode) => !ACCESS_MODES.includes(mode));
  if (wrong !== undefined) {
    const fix = `use ${choicesNear(wrong, ACCESS_MODES)}.`;
    return { path, cause: `${owner} has the unknown access mode ${quoted(wrong)}`, fix };
  }
  if (!modes.includes('ReadWriteOncePod') || new Set(modes).size === 1) return undefined;
  return { path, cause: `${owner} has ReadWriteOncePod beside another access mode`, fix: 'keep one of them.' };
}

/** `owner` starts a sentence. */
export function invalidClaimSpec(spec: ClaimSpec, path: FieldPath, owner: string): Invalid[] {
  const attributes = at(path, 'volumeAttributesClassName');
  const attributesClass = subdomain(spec.volumeAttributesClassName || undefined, 'class name', attributes);
  return found(
    size(spec.resources?.requests?.storage, at(path, 'resources', 'requests', 'storage'), owner),
    access(spec.accessModes ?? [], at(path, 'accessModes'), owner),
    choice(spec.volumeMode, ['Filesystem', 'Block'], 'a volume mode', at(path, 'volumeMode')),
    subdomain(spec.storageClassName || undefined, 'name for a StorageClass', at(path, 'storageClassName')),
    spec.selector && invalidSelector(spec.selector, at(path, 'selector')),
    // Before 1.34 the field is dropped unless a feature gate is on.
    attributesClass && { ...attributesClass, unsure: true },
  );
}
