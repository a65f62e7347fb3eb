// Restores and backups against a real API server: kubectl through the webhook, snapshots, and cron schedules.
import t from 'tap';
import { cronProblem } from '#src/kubernetes/objects/cron.js';
import { backup, backupRepo, backupTemplate, DATA_PROTECTION, RESTORE_ANNOTATION } from '../support/backups.js';
import { CONTROL_PLANE, startControlPlane } from '../support/control-plane.js';
import { crd, DATA_PROTECTION_CRDS, installCrds, KUBEBLOCKS_CRDS } from '../support/crds.js';
import { clusterOf, definition, opsRequest, platform, V1ALPHA1 } from '../support/objects.js';
import { eventually, run } from '../support/processes.js';
import { KBGUARD, needing } from '../support/programs.js';
import { startRegisteredWebhook } from '../support/webhook.js';

const SECRET = 'c2VjcmV0';
const SCHEDULES = [
  ...[
    '0 3 * * *',
    ' 0  3 * * * ',
    '*/15 1-5/2 1,15 JAN-mar sun',
    '5/10 ? ? * *',
    '0,,5 03 * * 6',
    '+1 * * * *',
    '*-5 * * * *',
  ],
  ...['@daily', '@every 1h30m', '@every 1d', '@reboot', '@Daily', 'TZ=UTC 0 3 * * *', 'CRON_TZ=UTC 0 3 * * *'],
  ...[
    '0 24 * * *',
    '60 * * * *',
    '0 0 0 * *',
    '0 0 * 13 *',
    '0 0 * * 7',
    '0 0 * * sat-sun',
    '0 0 L * *',
    '0 0 * * 1#2',
  ],
  ...['*/0 * * * *', '1-2-3 * * * *', '1/2/3 * * * *', '-1 * * * *', '0 0 * mon *', '0 3 * *', '0 0 3 * * *', 'daily'],
];

const cronJob = (schedule) => {
  const pod = { restartPolicy: 'Never', containers: [{ name: 'backup', image: 'backup' }] };
  const spec = { schedule, timeZone: 'UTC', jobTemplate: { spec: { template: { spec: pod } } } };
  return { apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name: 'backup' }, spec };
};

t.test('backups on a real API server', { timeout: 180_000, ...(await needing(CONTROL_PLANE)) }, async (t) => {
  const controlPlane = await startControlPlane();
  t.teardown(() => controlPlane.stop());
  const legacyTemplates = crd('BackupPolicyTemplate', { versions: ['v1alpha1'] });
  await installCrds(controlPlane, [...KUBEBLOCKS_CRDS, ...DATA_PROTECTION_CRDS, legacyTemplates]);
  const restored = { [RESTORE_ANNOTATION]: JSON.stringify({ main: { name: 'nightly', connectionPassword: SECRET } }) };
  await controlPlane.apply(
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kb-system' } },
    ...platform(),
    backupRepo(),
    backupTemplate(),
    definition('BackupPolicyTemplate', 'redis', { backupPolicies: [] }, V1ALPHA1),
    clusterOf({}, { annotations: restored }),
  );

  await t.test('kubectl is denied a restore until its Backup exists', async (t) => {
    const webhook = await startRegisteredWebhook(controlPlane);
    t.teardown(() => webhook.stop());
    const input = opsRequest({ type: 'Restore', clusterName: 'copy', restore: { backupName: 'nightly' } });
    const apply = () => controlPlane.kubectl(['apply', '-f', '-'], { input });
    t.match(await apply(), { status: 1, stderr: /Forbidden.*There is no Backup "nightly".*reference\/backup/s });

    await controlPlane.apply(backup('nightly', { annotations: { 'kubeblocks.io/cluster-snapshot': SECRET } }));
    await eventually('the Backup to be seen', async () => (await webhook.review(input)).allowed);
    t.match(await apply(), { status: 0, stderr: /^$/ });
  });

  await t.test('a snapshot holds the kinds of both groups, and no credential', async (t) => {
    const args = [KBGUARD, 'snapshot', '--all-namespaces', '--kubeconfig', controlPlane.kubeconfig];
    const { stdout } = await run(process.execPath, args);
    const items = JSON.parse(stdout).items.filter(({ kind }) => kind.startsWith('Backup'));
    const current = ['Backup', 'BackupPolicyTemplate', 'BackupRepo'].map(
      (kind) => `${DATA_PROTECTION}/v1alpha1 ${kind}`,
    );
    t.same(
      items.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`),
      [...current, `${V1ALPHA1} BackupPolicyTemplate`],
    );
    t.ok(stdout.includes(RESTORE_ANNOTATION));
    t.notOk(stdout.includes(SECRET));
  });

  await t.test('a schedule is refused exactly when a CronJob with it is', async (t) => {
    for (const schedule of SCHEDULES) {
      const reply = await controlPlane.call(
        'POST',
        '/apis/batch/v1/namespaces/default/cronjobs?dryRun=All',
        cronJob(schedule),
      );
      t.equal(reply.status, cronProblem(schedule) ? 422 : 201, schedule);
    }
  });
});
