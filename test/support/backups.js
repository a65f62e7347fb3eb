// Builders of sound objects for backups and restores.
export const DATA_PROTECTION = 'dataprotection.kubeblocks.io';
export const RESTORE_ANNOTATION = 'kubeblocks.io/restore-from-backup';
const apiVersion = `${DATA_PROTECTION}/v1alpha1`;

/** A Completed Backup of the Cluster db. Fields that are not named go in its status. */
export const backup = (
  name = 'nightly',
  { namespace = 'default', of = 'db', type = 'Full', annotations, ...status } = {},
) => ({
  apiVersion,
  kind: 'Backup',
  metadata: {
    name,
    namespace,
    labels: { 'app.kubernetes.io/instance': of, [`${DATA_PROTECTION}/backup-type`]: type },
    annotations: annotations ?? { 'kubeblocks.io/cluster-snapshot': '{}' },
  },
  spec: { backupPolicyName: `${of}-main-backup-policy`, backupMethod: 'datafile' },
  status: { phase: 'Completed', ...status },
});

export const backupRepo = (name = 'store', { isDefault = true, phase = 'Ready' } = {}) => ({
  apiVersion,
  kind: 'BackupRepo',
  metadata: { name, annotations: { [`${DATA_PROTECTION}/is-default-repo`]: String(isDefault) } },
  status: { phase },
});

export const backupTemplate = (backupMethods = [{ name: 'datafile' }, { name: 'aof' }], compDefs = ['^redis-\\d']) => ({
  apiVersion,
  kind: 'BackupPolicyTemplate',
  metadata: { name: 'redis' },
  spec: { compDefs, backupMethods },
});
