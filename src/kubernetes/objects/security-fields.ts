// The fields of a pod that the Pod Security Standards look at.
import { flag, integer, list, name, presence, record, text, texts } from './shape.js';

const profile = record({ type: text });
const common = {
  runAsNonRoot: flag,
  runAsUser: integer,
  seccompProfile: profile,
  appArmorProfile: profile,
  seLinuxOptions: record({ type: text, user: text, role: text }),
};

export const containerSecurityFields = {
  securityContext: record({
    ...common,
    privileged: flag,
    allowPrivilegeEscalation: flag,
    procMount: text,
    capabilities: record({ add: texts, drop: texts }),
  }),
};

export const podSecurityFields = {
  hostPID: flag,
  hostIPC: flag,
  hostUsers: flag,
  securityContext: record({ ...common, sysctls: list(record({ name })) }),
};

/** The sources that `restricted` forbids, without the cloud disks that CSI has replaced. */
export const restrictedVolumeFields = {
  hostPath: presence,
  nfs: presence,
  iscsi: presence,
  cephfs: presence,
  rbd: presence,
  glusterfs: presence,
  fc: presence,
  flexVolume: presence,
  gitRepo: presence,
};
