// What kbguard reads of an OpsRequest, in both API groups.
import { identity } from '../../kubernetes/objects/core-kinds.js';
import { resourceList } from '../../kubernetes/objects/pod-spec.js';
import {
  flag,
  integer,
  list,
  map,
  name,
  quantity,
  record,
  section,
  text,
  texts,
  withDefault,
  type Of,
} from '../../kubernetes/objects/shape.js';
import { requestBackupFields } from './backups.js';
import { instanceTemplate, WAIVER_ANNOTATIONS } from './cluster.js';
import { RESTORE_LABEL } from './labels.js';
import { reconfigure } from './parameters.js';

const componentName = name;
const sizes = { requests: resourceList, limits: resourceList };
const volumeClaimTemplates = list(record({ name, storage: quantity }));
const replicaChange = {
  replicaChanges: integer,
  instances: list(record({ name, replicaChanges: withDefault(integer, 0) })),
};

const horizontalScaling = record({
  componentName,
  replicas: integer,
  shards: integer,
  scaleOut: record({
    ...replicaChange,
    newInstances: list(instanceTemplate),
    offlineInstancesToOnline: texts,
    fromBackup: record({ name, namespace: text }),
  }),
  scaleIn: record({ ...replicaChange, onlineInstancesToOffline: texts }),
});

export const opsRequest = section({
  apiVersion: name,
  metadata: section({ ...identity, labels: map(text, [RESTORE_LABEL]), annotations: map(text, WAIVER_ANNOTATIONS) }),
  spec: section({
    type: name,
    clusterName: text,
    clusterRef: text,
    force: flag,
    cancel: flag,
    horizontalScaling: list(horizontalScaling),
    verticalScaling: list(
      record({
        componentName,
        ...sizes,
        classDefRef: record({ class: text }),
        instances: list(record({ name, ...sizes })),
      }),
    ),
    volumeExpansion: list(
      record({ componentName, volumeClaimTemplates, instances: list(record({ name, volumeClaimTemplates })) }),
    ),
    upgrade: record({
      clusterVersionRef: text,
      components: list(record({ componentName, componentDefinitionName: text, serviceVersion: text })),
    }),
    start: list(record({ componentName })),
    reconfigure,
    reconfigures: list(reconfigure),
    ...requestBackupFields,
  }),
});

export type OpsRequest = Of<typeof opsRequest>;
export type HorizontalScaling = Of<typeof horizontalScaling>;
