import t from 'tap';
import { readObject } from '#src/state/read-object.js';
import { backup, DATA_PROTECTION, RESTORE_ANNOTATION } from '../../support/backups.js';
import { table, verdictOf } from '../../support/judging.js';
import { cluster, clusterOf, component, opsRequest, platform } from '../../support/objects.js';

const timeRange = { start: '2026-03-01T00:00:00Z', end: '2026-03-05T00:00:00Z' };
const backups = [
  backup(),
  backup('failed', { phase: 'Failed' }),
  backup('busy', { phase: 'Running' }),
  backup('bare', { annotations: {} }),
  backup('theirs', { of: 'other' }),
  backup('wide', { targets: [{}, {}, {}] }),
  backup('far', { namespace: 'shop' }),
  backup('log', { type: 'Continuous', phase: 'Running', timeRange }),
  backup('ended', { type: 'Continuous', timeRange }),
  backup('young', { type: 'Continuous', phase: 'Running' }),
];
const on = (version) => [...platform(version), ...backups, clusterOf()];
const rows = (rule, all) =>
  table(
    t,
    rule,
    all.map((row) => ({ objects: on('1.0.2'), ...row })),
  );

const restore = (backupName, fields, clusterName = 'copy') =>
  opsRequest({ type: 'Restore', clusterName, restore: { backupName, ...fields } });
const annotation = (value) => ({ [RESTORE_ANNOTATION]: typeof value === 'string' ? value : JSON.stringify(value) });
const annotated = (value, fields) => clusterOf(fields, { annotations: annotation(value) });
const from = (name, fields) => annotated({ main: { name, ...fields } });
const bySpec = (name, fields, kind = 'Backup') =>
  cluster({ componentSpecs: [component()], restore: { source: { apiGroup: DATA_PROTECTION, kind, name }, ...fields } });
const rebuild = (backupName) =>
  opsRequest({ type: 'RebuildInstance', rebuildFrom: [{ componentName: 'main', backupName }] });
const child = (parentBackupName) => opsRequest({ type: 'Backup', backup: { parentBackupName } });
const waiting = restore('gone');
waiting.metadata.annotations = { 'operations.kubeblocks.io/dependent-on-successful-ops': 'take-it' };

rows('reference/backup', [
  { title: 'there', manifest: restore('nightly') },
  { title: 'missing', manifest: restore('gone'), deny: /^spec.restore.backupName: There is no Backup "gone"/ },
  { title: 'in a namespace that is not named', manifest: restore('far'), deny: /^(?!.*shop).*set backupNamespace/ },
  { title: 'in the namespace that is named', manifest: restore('far', { backupNamespace: 'shop' }) },
  {
    title: 'a release without backupNamespace',
    manifest: restore('far'),
    objects: on('0.9.2'),
    deny: /lists there\.$/,
  },
  {
    title: 'by its old name',
    manifest: opsRequest({ type: 'Restore', restoreSpec: { backupName: 'gone' } }),
    deny: /restoreSpec/,
  },
  { title: 'an earlier request may take it', manifest: waiting, warn: /no Backup/ },
  { title: 'a rebuild', manifest: rebuild('gone'), deny: /^spec.rebuildFrom\[0\].backupName/ },
  { title: 'a parent', manifest: child('gone'), deny: /parentBackupName/ },
  {
    title: 'a scale-out',
    manifest: opsRequest({
      type: 'HorizontalScaling',
      horizontalScaling: [{ componentName: 'main', scaleOut: { replicaChanges: 1, fromBackup: { name: 'gone' } } }],
    }),
    deny: /fromBackup.name/,
  },
  { title: 'a Cluster waits for it', manifest: from('gone'), warn: /no pods until/ },
  { title: 'a Cluster names its namespace', manifest: from('far', { namespace: 'shop' }) },
  {
    title: 'a Cluster that was restored long ago',
    manifest: annotated({ main: { name: 'gone' } }, { replicas: 2 }),
    old: clusterOf(),
  },
  { title: 'spec.restore', manifest: bySpec('gone'), objects: on('1.2.0'), warn: /^spec.restore.source.name/ },
  { title: 'spec.restore from another kind', manifest: bySpec('gone', {}, 'Dump'), objects: on('1.2.0') },
  { title: 'Backups unknown', manifest: restore('gone'), knowledge: { Backup: 'unknown' }, skipped: /no Backup/ },
]);

t.test('an older ClusterRole skips the check without a word to the user', async (t) => {
  const skippedWhen = (Backup) => verdictOf(restore('gone'), { knowledge: { Backup } }).skipped;
  t.match(skippedWhen('forbidden'), [{ rule: 'reference/backup', degraded: false }]);
  t.match(skippedWhen('stale'), [{ rule: 'reference/backup', degraded: true }]);
});

const sharded = (shards) =>
  cluster(
    { shardings: [{ name: 'shard', shards, template: component() }] },
    { annotations: annotation({ shard: { name: 'wide' } }) },
  );
rows('operation/restore-source', [
  { title: 'Completed', manifest: restore('nightly') },
  { title: 'Continuous', manifest: restore('log') },
  { title: 'Failed', manifest: restore('failed'), deny: /is Failed/ },
  { title: 'Failed, by annotation', manifest: from('failed'), deny: /is Failed/ },
  { title: 'may complete', manifest: restore('busy'), warn: /is Running.*wait for it/ },
  { title: 'a rebuild takes no Continuous one', manifest: rebuild('log'), deny: /is Continuous/ },
  { title: 'nor one that has ended', manifest: rebuild('ended'), deny: /only a full or an incremental/ },
  { title: 'no Cluster in it', manifest: restore('bare'), deny: /cluster-snapshot/ },
  { title: 'a Cluster needs none in it', manifest: from('bare') },
  { title: 'its own parent', manifest: child('nightly') },
  { title: "another's parent", manifest: child('theirs'), deny: /not one of the Cluster db/ },
  { title: 'too few shards', manifest: sharded(2), deny: /holds 3 shards.*at least 3/ },
  { title: 'as many shards', manifest: sharded(3) },
]);

const until = (restorePointInTime, name = 'log') => restore(name, { restorePointInTime });
const SOUND_TIMES = [timeRange.start, timeRange.end, '2026-03-05T07:59:59.5+08:00', 'Mar 05,2026 08:00:00 UTC+0800'];
const UNREADABLE_TIMES = [
  '2026-03-02',
  '2026-03-02 10:00:00',
  '2026-03-02T10:00:00',
  '2026-02-30T10:00:00Z',
  'Mrz 02,2026 08:00:00 UTC+0800',
];
rows('operation/restore-time', [
  ...SOUND_TIMES.map((time) => ({ title: time, manifest: until(time) })),
  ...UNREADABLE_TIMES.map((time) => ({ title: time, manifest: until(time), deny: /cannot read the time/ })),
  {
    title: 'too early',
    manifest: until('2026-03-01T07:00:00+08:00'),
    deny: /before.*from 2026-03-01T00:00:00Z to 2026-03-05/,
  },
  { title: 'too late so far', manifest: until('2026-03-06T00:00:00Z'), warn: /holds so far/ },
  { title: 'too late for good', manifest: until('2026-03-06T00:00:00Z', 'ended'), deny: /after the last/ },
  { title: 'no time', manifest: restore('log'), deny: /without a time/ },
  { title: 'no range yet', manifest: until(timeRange.end, 'young'), warn: /no range/ },
  { title: 'a full Backup ignores it', manifest: until(timeRange.end, 'nightly'), warn: /is ignored/ },
  { title: 'a full Backup needs none', manifest: restore('nightly') },
  { title: 'by annotation', manifest: from('log', { restoreTime: timeRange.end }) },
  {
    title: "the annotation takes no kbcli's form",
    manifest: from('log', { restoreTime: SOUND_TIMES[3] }),
    deny: /cannot read/,
  },
  {
    title: 'spec.restore',
    manifest: bySpec('log', { pitr: 'noon' }),
    objects: on('1.2.0'),
    deny: /^spec.restore.pitr/,
  },
]);

rows('operation/restore-target', [
  { title: 'a new name', manifest: restore('nightly') },
  { title: 'a name in use', manifest: restore('nightly', {}, 'db'), deny: /db already exists/ },
  {
    title: 'a name that will be free',
    manifest: restore('nightly', {}, 'db'),
    objects: [...on('1.0.2'), clusterOf({}, { deletionTimestamp: '2026-03-01T00:00:00Z' })],
    warn: /being deleted/,
  },
]);

const pair = (value) =>
  cluster({ componentSpecs: [component(), component({ name: 'side' })] }, { annotations: annotation(value) });
rows('operation/restore-annotation', [
  { title: 'sound', manifest: from('nightly', { volumeRestorePolicy: 'Parallel', restoreTime: null }) },
  ...['', '{}', 'null'].map((value) => ({ title: `nothing in it: ${value}`, manifest: annotated(value) })),
  { title: 'for a sharding', manifest: sharded(3) },
  { title: 'for one component of two', manifest: pair({ main: { name: 'nightly' } }) },
  { title: 'not JSON', manifest: annotated('{main: nightly}'), deny: /it is not JSON.*'{"main":{"name":"BACKUP"}}'/ },
  { title: 'a list', manifest: annotated('[]'), deny: /not a JSON object/ },
  { title: 'a bare name', manifest: annotated({ main: 'nightly' }), deny: /"main" is not an object/ },
  {
    title: 'a flag without quotes',
    manifest: from('nightly', { late: true }),
    deny: /"late" of "main" is not a string/,
  },
  { title: 'no name', manifest: annotated({ main: { backup: 'nightly' } }), deny: /names no Backup/ },
  { title: 'no such component', manifest: annotated({ redis: { name: 'nightly' } }), deny: /start empty.*key: main/ },
  {
    title: 'a topology that cannot be seen may add it',
    manifest: cluster(
      { clusterDef: 'redis', componentSpecs: [component()] },
      { annotations: annotation({ side: { name: 'nightly' } }) },
    ),
    knowledge: { ClusterDefinition: 'unknown' },
    warn: /no such component/,
  },
  { title: 'one key of two is astray', manifest: pair({ main: { name: 'a' }, sid: { name: 'b' } }), warn: /key: side/ },
  { title: 'a spare key, with all restored', manifest: annotated({ main: { name: 'a' }, gone: { name: 'b' } }) },
  { title: 'broken by an edit', manifest: annotated('{', { replicas: 2 }), old: clusterOf(), deny: /not JSON/ },
  { title: 'broken before', manifest: annotated('{', { replicas: 2 }), old: annotated('{'), warn: /not make it worse/ },
  { title: 'on 1.2', manifest: from('nightly'), objects: on('1.2.0-alpha.3'), warn: /ignores the restore annotation/ },
  { title: 'spec.restore on 1.2', manifest: bySpec('nightly'), objects: on('1.2.0') },
  { title: 'spec.restore on 1.0', manifest: bySpec('nightly'), deny: /only from 1.2/ },
]);

t.test('nothing secret is kept, and what is kept reads back the same', async (t) => {
  const secret = 'c2VjcmV0';
  const objects = [
    from('nightly', { connectionPassword: secret, encryptedSystemAccounts: secret, restoreEnv: secret }),
    annotated({ main: { name: 'nightly', connectionPassword: [secret] } }),
    annotated({ main: secret }),
    annotated(`{"main":{"connectionPassword":"${secret}"`),
    annotated(`"${secret}"`),
    clusterOf({ configs: [{ name: 'conf', variables: { password: secret } }] }),
    backup('nightly', {
      annotations: { 'kubeblocks.io/cluster-snapshot': secret, 'kubeblocks.io/encrypted-system-accounts': secret },
    }),
  ];
  for (const object of objects) {
    const { value } = readObject(object.kind, object);
    t.notMatch(JSON.stringify(value), secret);
    t.same(readObject(object.kind, JSON.parse(JSON.stringify(value))).value, value);
  }
});

t.test("one Cluster's Backups share all but their names", async (t) => {
  const [a, b] = ['a', 'b'].map((name) => readObject('Backup', backup(name, { timeRange: { end: name } })).value);
  t.equal(a.status, b.status);
  t.equal(a.metadata.labels, b.metadata.labels);
  t.equal(a.metadata.annotations, b.metadata.annotations);
});
