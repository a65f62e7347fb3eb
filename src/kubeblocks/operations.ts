// The Cluster that an OpsRequest would produce.
import { integer, map, read } from '../kubernetes/shape.js';
import { ClusterDraft } from './cluster-draft.js';
import type { Cluster, ComponentSpec } from './cluster.js';
import { scaleHorizontally } from './horizontal-scaling.js';
import { STOPPED_REPLICAS_ANNOTATION } from './labels.js';
import type { OpsRequest } from './ops-request.js';

type Operation = (spec: OpsRequest['spec'], draft: ClusterDraft) => void;

const scaleVertically: Operation = ({ verticalScaling }, draft) =>
  draft.each(
    verticalScaling,
    'spec.verticalScaling',
    ({ requests, limits, classDefRef, instances = [] }, member, path) => {
      if (requests || limits || classDefRef) {
        // The entry replaces `resources` whole: giving only limits drops the requests.
        Object.assign(member.spec, { resources: { requests, limits }, classDefRef });
        draft.note(member, 'resources', path);
      }
      instances.forEach(({ name, ...resources }, i) => {
        const [template, index] = draft.find(
          'instance template',
          member.spec.instances,
          name,
          `${path}.instances[${i}].name`,
        );
        if (!template) return;
        template.resources = resources;
        draft.note(member, `instances[${index}].resources`, `${path}.instances[${i}]`);
      });
    },
  );

const expandVolumes: Operation = ({ volumeExpansion }, draft) =>
  draft.each(volumeExpansion, 'spec.volumeExpansion', (entry, member, entryPath) => {
    const resize = (
      owner: Pick<ComponentSpec, 'volumeClaimTemplates'>,
      sizes: typeof entry.volumeClaimTemplates,
      field: string,
      path: string,
    ) =>
      sizes?.forEach(({ name, storage }, i) => {
        const place = `${path}.volumeClaimTemplates[${i}]`;
        const [claim, index] = draft.find('claim template', owner.volumeClaimTemplates, name, `${place}.name`);
        if (!claim || storage === undefined) return;
        claim.spec.resources = { ...claim.spec.resources, requests: { storage } };
        draft.note(
          member,
          `${field}volumeClaimTemplates[${index}].spec.resources.requests.storage`,
          `${place}.storage`,
        );
      });
    resize(member.spec, entry.volumeClaimTemplates, '', entryPath);
    entry.instances?.forEach(({ name, volumeClaimTemplates }, i) => {
      const path = `${entryPath}.instances[${i}]`;
      const [template, index] = draft.find('instance template', member.spec.instances, name, `${path}.name`);
      if (template) resize(template, volumeClaimTemplates, `instances[${index}].`, path);
    });
  });

const upgrade: Operation = ({ upgrade }, draft) => {
  const { spec } = draft.cluster;
  if (upgrade?.clusterVersionRef) {
    spec.clusterVersionRef = upgrade.clusterVersionRef;
    draft.edits.push({ clusterPath: 'spec.clusterVersionRef', requestPath: 'spec.upgrade.clusterVersionRef' });
  }
  draft.each(
    upgrade?.components,
    'spec.upgrade.components',
    ({ componentDefinitionName, serviceVersion }, member, path) => {
      if (serviceVersion !== undefined) {
        member.spec.serviceVersion = serviceVersion;
        draft.note(member, 'serviceVersion', `${path}.serviceVersion`);
      }
      const clears = componentDefinitionName === '' && Boolean(spec.clusterDef || spec.clusterDefinitionRef);
      if (componentDefinitionName || clears) {
        member.spec.componentDef = componentDefinitionName;
        draft.note(member, 'componentDef', `${path}.componentDefinitionName`);
        // The version that is kept may not suit the new definition, and the request can give another.
        if (serviceVersion === undefined) draft.note(member, 'serviceVersion', `${path}.serviceVersion`);
      }
    },
  );
};

/** Up to 0.9.0, stopping set replicas to 0 and saved them in an annotation. */
function savedReplicas({ metadata }: Cluster): Record<string, number> {
  try {
    return read(map(integer), JSON.parse(metadata.annotations?.[STOPPED_REPLICAS_ANNOTATION] ?? '{}')).value ?? {};
  } catch {
    return {};
  }
}

const start: Operation = ({ start }, draft) => {
  const saved = new Map(Object.entries(savedReplicas(draft.cluster)));
  const entries = start?.length ? start : draft.members.map(({ name }) => ({ componentName: name }));
  draft.each(entries, 'spec.start', (_, member, path) => {
    member.spec.stop = false;
    member.spec.replicas ||= saved.get(member.name) ?? 0;
    draft.note(member, 'stop', start?.length ? path : 'spec.type');
  });
};

const OPERATIONS = new Map<string, Operation>([
  [
    'HorizontalScaling',
    ({ horizontalScaling }, draft) =>
      draft.each(horizontalScaling, 'spec.horizontalScaling', (...entry) => scaleHorizontally(...entry, draft)),
  ],
  ['VerticalScaling', scaleVertically],
  ['VolumeExpansion', expandVolumes],
  ['Upgrade', upgrade],
  ['Start', start],
]);

export function changesThePlan(type: string): boolean {
  return OPERATIONS.has(type);
}

export function applyOpsRequest({ spec }: OpsRequest, stored: Cluster): ClusterDraft {
  const draft = new ClusterDraft(stored);
  OPERATIONS.get(spec.type)?.(spec, draft);
  return draft;
}
