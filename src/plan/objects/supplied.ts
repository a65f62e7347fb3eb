// What the manifest puts into a group's pods as it is, apart from their scheduling and size.
import type { ComponentSpec } from '../../kubeblocks/api/cluster.js';
import { likely } from '../../kubeblocks/releases/release.js';
import { at } from '../../kubernetes/objects/field-path.js';
import type { EnvEntry, MountEntry, VolumeEntry } from '../../kubernetes/objects/submitted.js';
import type { Planning } from '../planning.js';
import type { Variant, Written } from '../pods/variants.js';

/** Each list has the component's part, then the instance template's. Groups share the parts, which are not copied. */
export interface Supplied {
  labels: Written<Record<string, string>>[];
  annotations: Written<Record<string, string>>[];
  env: Written<EnvEntry[]>[];
  volumes: Written<VolumeEntry[]>[];
  /** For the engine's container. */
  volumeMounts: Written<MountEntry[]>[];
  network: Written<NonNullable<ComponentSpec['network']>>[];
}

const CREDENTIAL_PLACEHOLDER = '$(CONN_CREDENTIAL_SECRET_NAME)';

/** A component's variables, with the name of the Cluster's own Secret where the operator fills it in. */
function withCredentialName({ name: cluster, release }: Planning, env: EnvEntry[] | undefined) {
  const hasPlaceholder = ({ valueFrom }: EnvEntry) => valueFrom?.secretKeyRef?.name?.includes(CREDENTIAL_PLACEHOLDER);
  if (!env?.some(hasPlaceholder) || !likely(release, 'fillsCredentialPlaceholder')) return env;
  return env.map((entry) => {
    const ref = entry.valueFrom?.secretKeyRef;
    if (!ref) return entry;
    const name = ref.name?.replace(CREDENTIAL_PLACEHOLDER, () => `${cluster}-conn-credential`);
    return { ...entry, valueFrom: { ...entry.valueFrom, secretKeyRef: { ...ref, name } } };
  });
}

export function suppliedTo(planning: Planning, { shards, template }: Variant): Supplied {
  const partsOf = <T>(field: keyof ComponentSpec, shared: T | undefined, own?: T): Written<T>[] => {
    const parts = shared ? [{ value: shared, path: shards.pathOf(field) }] : [];
    return own && template ? [...parts, { value: own, path: at(template.path, field) }] : parts;
  };
  const { spec } = shards;
  const own = template?.value;
  return {
    labels: partsOf('labels', spec.labels, own?.labels),
    annotations: partsOf('annotations', spec.annotations, own?.annotations),
    env: partsOf('env', withCredentialName(planning, spec.env), own?.env),
    volumes: partsOf('volumes', spec.volumes, own?.volumes),
    volumeMounts:
      template && own?.volumeMounts ? [{ value: own.volumeMounts, path: at(template.path, 'volumeMounts') }] : [],
    network: partsOf('network', spec.network),
  };
}
