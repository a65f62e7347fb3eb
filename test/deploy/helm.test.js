// What only Helm's own order of writes and its server-side apply can show.
import { join } from 'node:path';
import t from 'tap';
import { makeCertificates } from '#src/server/certificates/make-certificates.js';
import { yamlOf } from '../support/cli.js';
import { folderWith } from '../support/folders.js';
import { clusterOf, componentDefinition, sized } from '../support/objects.js';
import { eventually, run } from '../support/processes.js';
import { findProgram, needing } from '../support/programs.js';
import { badCluster, CORE, decode, PROGRAMS, REGISTRATION, startCluster } from './installation.js';

const encode = (text) => Buffer.from(text).toString('base64');
const VALUES = { webhook: { timeoutSeconds: 30 } };

/** What AKS does to a webhook configuration that has not opted out. */
async function enforceAsAks(cluster) {
  const registration = await cluster.get(REGISTRATION);
  if (registration.metadata.annotations['admissions.enforcer/disabled'] === 'true') return;
  registration.webhooks[0].namespaceSelector.matchExpressions.push({ key: 'control-plane', operator: 'DoesNotExist' });
  await cluster.call('PUT', `${REGISTRATION}?fieldManager=admissionsenforcer`, registration);
}

t.test('with Helm', await needing(PROGRAMS), async (t) => {
  const cluster = await startCluster(t);
  await cluster.installKubeBlocks();
  await cluster.helm('install', VALUES, '--create-namespace');
  const pod = await cluster.startPod();
  t.teardown(() => pod.stop());
  await cluster.answers(403, badCluster());
  const reportsTrust = (pod, value) =>
    eventually(`trust of ${value}`, async () => (await pod.metrics()).includes(`\nkbguard_certificate_trusted ${value}`));

  await t.test('a release may hold a definition and its Cluster', async (t) => {
    async function install(...objects) {
      const chart = folderWith(t, {
        'Chart.yaml': yamlOf({ apiVersion: 'v2', name: 'shop', version: '1.0.0' }),
        'templates/all.yaml': yamlOf(...objects),
      });
      const flags = ['--rollback-on-failure', '--disable-openapi-validation', `--kubeconfig=${cluster.kubeconfig}`];
      const env = { HELM_CACHE_HOME: cluster.folder, KUBECACHEDIR: join(cluster.folder, 'cache') };
      return run(await findProgram('helm'), ['upgrade', '--install', 'shop', chart, ...flags], { env });
    }
    const ledger = (version) => componentDefinition(`ledger-${version}`, { serviceVersion: version });
    const using = (serviceVersion, more) => clusterOf({ componentDef: 'ledger', serviceVersion, ...more }, { name: 'ledger' });

    t.match(await install(ledger('1.0.0'), using('1.0.0')), { status: 0, stderr: /Helm release .*shop.* brings it/ });
    t.match(await install(ledger('1.0.0'), ledger('2.0.0'), using('2.0.0')), { status: 0 }, 'and a new version of both');
    const faulty = using('2.0.0', { resources: sized('512m') });
    t.match(await install(ledger('2.0.0'), faulty), { status: 1, stderr: /denied the request/ }, 'other faults count');
  });

  await t.test('an upgrade on AKS, to a certificate from elsewhere', async (t) => {
    await reportsTrust(pod, 1);
    const { ca, cert, key } = await makeCertificates({ hosts: ['kbguard.kbguard.svc'] });
    const data = { 'tls.crt': encode(cert), 'tls.key': encode(key) };
    await cluster.call('POST', `${CORE}/secrets`, { metadata: { name: 'mine' }, data });
    const caBundle = async () => decode((await cluster.get(REGISTRATION)).webhooks[0].clientConfig.caBundle);
    const trusting = (caBundle) =>
      cluster.helm('upgrade', { ...VALUES, certificate: { source: 'secret', secretName: 'mine', caBundle } });

    const oldCa = await caBundle();
    await enforceAsAks(cluster);
    await trusting(oldCa + ca);
    t.equal((await cluster.dryRun(badCluster())).status, 403, 'the old pod still judges');
    await pod.stop();
    const successor = await cluster.startPod();
    t.teardown(() => successor.stop());
    t.equal((await cluster.dryRun(badCluster())).status, 403, 'and so does the new one');
    t.equal(await caBundle(), oldCa + ca);
    await reportsTrust(successor, 1);

    await trusting(oldCa);
    await cluster.answers(201, badCluster());
    await reportsTrust(successor, 0);
    t.match(successor.output.stderr, /"error".*no CA in caBundle.*does not trust/, 'with a wrong CA it says so');
  });
});
