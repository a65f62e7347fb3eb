import type { OpsRequest } from '../../kubeblocks/api/ops-request.js';
import { at } from '../../kubernetes/objects/field-path.js';
import { quoted } from '../../util/phrases.js';
import type { Finding } from '../rule.js';
import { requestRule } from './requests.js';

type Spec = OpsRequest['spec'];

/** The field that says what a request of each type is to do, and how much it says. */
const DETAILS = new Map<string, [field: string, given: (spec: Spec) => unknown]>([
  ['HorizontalScaling', ['horizontalScaling', (spec) => spec.horizontalScaling?.length]],
  ['VerticalScaling', ['verticalScaling', (spec) => spec.verticalScaling?.length]],
  ['VolumeExpansion', ['volumeExpansion', (spec) => spec.volumeExpansion?.length]],
  ['Upgrade', ['upgrade', ({ upgrade }) => upgrade?.components?.length || upgrade?.clusterVersionRef]],
  ['Restart', ['restart', (spec) => spec.restart?.length]],
  ['Reconfiguring', ['reconfigures', (spec) => spec.reconfigures?.length || spec.reconfigure]],
  ['Expose', ['expose', (spec) => spec.expose]],
  ['Switchover', ['switchover', (spec) => spec.switchover?.length]],
  ['RebuildInstance', ['rebuildFrom', (spec) => spec.rebuildFrom?.length]],
  ['DataScript', ['scriptSpec', (spec) => spec.scriptSpec]],
  ['Custom', ['custom', (spec) => spec.custom]],
]);

function* missingDetails(spec: Spec): Iterable<Finding> {
  const [field, given] = DETAILS.get(spec.type) ?? [];
  if (!field || given?.(spec)) return;
  const [meant] = [...DETAILS].find(([, [, other]]) => other(spec)) ?? [];
  yield {
    path: ['spec', field],
    message: `The type is ${spec.type}, but spec.${field} names nothing to change, so the operator would fail the request.`,
    fix: meant ? `set type to ${meant}, or fill in spec.${field}.` : `name the components in spec.${field}.`,
    restsOn: spec.type === 'Custom' ? 'readsCustomField' : undefined,
  };
}

const isResizable = (resource: string) => /^(cpu$|memory$|hugepages-)/.test(resource);

function* unresizable({ type, verticalScaling = [] }: Spec): Iterable<Finding> {
  if (type !== 'VerticalScaling') return;
  for (const [i, entry] of verticalScaling.entries()) {
    const told = new Set<string>();
    for (const section of ['requests', 'limits'] as const) {
      for (const resource of Object.keys(entry[section] ?? {})) {
        if (isResizable(resource) || told.has(resource)) continue;
        told.add(resource);
        yield {
          path: at(['spec', 'verticalScaling', i], section, resource),
          message: `A VerticalScaling request takes only cpu, memory and huge pages, so the operator would fail it for ${quoted(resource)}.`,
          fix:
            resource === 'storage'
              ? 'take it out, and grow the volumes with a VolumeExpansion request.'
              : "edit the component's resources in the Cluster instead.",
        };
      }
    }
  }
}

export const requestFields = requestRule({ id: 'operation/request-fields', action: 'deny' }, (spec) => [
  ...missingDetails(spec),
  ...unresizable(spec),
]);
