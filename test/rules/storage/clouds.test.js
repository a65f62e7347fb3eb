// Storage that a cloud or a newer Kubernetes will refuse.
import t from 'tap';
import { boundClaim, freeVolume, on, withClaim } from '../../support/databases.js';
import { table } from '../../support/judging.js';
import { clusterOf, storageClass } from '../../support/objects.js';

const EBS = 'ebs.csi.aws.com';
const AZURE = 'disk.csi.azure.com';
const RBD = 'kubernetes.io/rbd';

const provisioned = (provisioner, parameters, ...objects) =>
  on(storageClass('standard', { provisioner, parameters }), ...objects);

const inTree = (provisioner, kubernetesVersion, ...objects) => ({
  manifest: clusterOf(),
  objects: provisioned(provisioner, undefined, ...objects),
  kubernetesVersion,
});

table(t, 'storage/removed-provisioner', [
  { title: 'rbd', ...inTree(RBD, 'v1.31.0'), deny: /removed in 1\.31\. This cluster runs v1\.31\.0/ },
  { title: "cephfs, on a cloud's build", ...inTree('kubernetes.io/cephfs', 'v1.33.5-eks-113cf36'), deny: /cephfs/ },
  { title: 'glusterfs', ...inTree('kubernetes.io/glusterfs', 'v1.29.0'), deny: /removed in 1\.26/ },
  { title: 'the last release that has rbd', ...inTree(RBD, 'v1.30.14') },
  { title: "Ceph's CSI driver", ...inTree('rbd.csi.ceph.com', 'v1.34.3') },
  { title: 'Portworx migrates', ...inTree('kubernetes.io/portworx-volume', 'v1.34.3') },
  { title: 'a claim that is bound already', ...inTree(RBD, 'v1.34.3', boundClaim()) },
  {
    title: 'a volume made by hand may serve',
    ...inTree(RBD, 'v1.34.3', freeVolume('disk', { storageClassName: 'standard' })),
    warn: /removed in 1\.31/,
  },
  { title: 'an unknown release', ...inTree(RBD), skipped: /version of Kubernetes/ },
  {
    title: "a team's own entry",
    ...inTree('example.com/old', 'v1.34.3'),
    config: {
      platforms: { ours: { title: 'Ours', source: 'Handbook', removedProvisioners: { 'example.com/old': '1.32' } } },
    },
    deny: /removed in 1\.32/,
  },
]);

const shared = (spec) => withClaim('20Gi', { accessModes: ['ReadWriteMany'], ...spec });

table(t, 'storage/shared-disk', [
  ...[EBS, AZURE, 'pd.csi.storage.gke.io', 'kubernetes.io/aws-ebs'].map((name) => ({
    title: name,
    manifest: shared(),
    objects: provisioned(name),
    warn: /spec\.accessModes: .*only one node can mount.* Fix: set accessModes to \[ReadWriteOnce\]/,
  })),
  { title: 'one node', manifest: clusterOf({ replicas: 3 }), objects: provisioned(EBS) },
  { title: 'a raw device', manifest: shared({ volumeMode: 'Block' }), objects: provisioned(EBS, { type: 'io2' }) },
  { title: 'a file service', manifest: shared(), objects: provisioned('efs.csi.aws.com') },
  { title: 'an unknown driver', manifest: shared() },
  { title: 'a claim that is bound already', manifest: shared(), objects: provisioned(EBS, {}, boundClaim()) },
]);

table(t, 'storage/size-unit', [
  { title: 'no unit', manifest: withClaim('20'), warn: /20 bytes, as it has no unit.* such as 20Gi/ },
  { title: 'a YAML number', manifest: withClaim(20), warn: /such as 20Gi/ },
  { title: 'thousandths', manifest: withClaim('500m'), warn: /as m means thousandths.* such as 500Mi/ },
  { title: 'a true count of bytes', manifest: withClaim('21474836480') },
  { title: '1.2Gi as Kubernetes writes it', manifest: withClaim('1288490188800m') },
  { title: 'a small size with a unit', manifest: withClaim('512Ki') },
  { title: 'a claim that is bound already', manifest: withClaim('20'), objects: on(boundClaim()) },
]);

table(t, 'storage', [
  {
    title: 'a size without a unit is not also too small',
    manifest: withClaim('20'),
    objects: provisioned('diskplugin.csi.alibabacloud.com'),
    warn: /no unit/,
  },
]);

const LARGEST = [
  [EBS, { type: 'gp2' }, '16Ti', '17Ti'],
  [EBS, { type: 'gp3' }, '64Ti', '65Ti'],
  ['pd.csi.storage.gke.io', { type: 'pd-ssd' }, '64Ti', '65Ti'],
  [AZURE, { skuName: 'Premium_LRS' }, '32767Gi', '32Ti'],
  [AZURE, { skuname: 'StandardSSD_LRS' }, '32767Gi', '32Ti'],
  [AZURE, { skuname: 'PremiumV2_LRS' }, '64Ti', '65Ti'],
];

for (const [name, parameters, largest, larger] of LARGEST) {
  const [title, objects] = [`${name} ${Object.values(parameters)}`, provisioned(name, parameters)];
  table(t, 'storage/size-range', [
    { title: `the largest of ${title}`, manifest: withClaim(largest), objects },
    { title: `beyond ${title}`, manifest: withClaim(larger), objects, warn: new RegExp(`end at ${largest}`) },
  ]);
}
