import type { ComponentDefinition } from '../../kubeblocks/api/definitions.js';
import { derivedFrom } from '../../util/memo.js';

const suppliedBy = derivedFrom(({ spec: { runtime, configs = [], scripts = [] } }: ComponentDefinition) => {
  const templates = [...configs, ...scripts].map(({ volumeName }) => volumeName);
  return new Set([...(runtime.volumes ?? []).map(({ name }) => name), ...templates]);
});

/** Whether the definition has such a volume of its own, or mounts a configuration or a script as one. */
export function suppliesVolume(definition: ComponentDefinition | undefined, name: string): boolean {
  return definition !== undefined && suppliedBy(definition).has(name);
}
