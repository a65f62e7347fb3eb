import { once } from 'node:events';
import { createServer } from 'node:https';
import { join } from 'node:path';
import t from 'tap';
import { makeCertificates } from '#src/server/certificates/make-certificates.js';
import { crd, installCrds } from '../support/crds.js';
import { clusterOf, node } from '../support/objects.js';
import { eventually } from '../support/processes.js';
import { needing, ROOT } from '../support/programs.js';
import { badCluster, CORE, DEPLOYMENT, namespace, PROGRAMS, startCluster } from './installation.js';
import { FAIL, install, outage, restoreSecret, uninstall, upgradeToFail } from './lifecycle.js';

async function addPod(cluster, name, nodeName) {
  const { metadata, spec } = (await cluster.get(DEPLOYMENT)).spec.template;
  await cluster.call('POST', `${CORE}/pods`, { metadata: { ...metadata, name }, spec: { ...spec, nodeName } });
}

/** Lets `kubectl logs` read a pod's output, from a stand-in for its node's kubelet. */
async function serveLogs(t, cluster, pod) {
  const kubelet = createServer(await makeCertificates({ hosts: ['127.0.0.1'] }), (_, reply) => {
    reply.setHeader('connection', 'close').end(pod.output.stderr);
  });
  await once(kubelet.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => kubelet.close());
  const status = {
    addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
    daemonEndpoints: { kubeletEndpoint: { Port: kubelet.address().port } },
  };
  await cluster.call('POST', '/api/v1/nodes', { ...node('system'), status });
  await addPod(cluster, 'kbguard-0', 'system');
}

t.test('the chart', await needing(PROGRAMS), async (t) => {
  const cluster = await startCluster(t);
  const { pods, notes: denyNotes } = await install(t, cluster);
  const [pod, spare] = pods;
  await spare.stop();

  async function upgrade(values) {
    const reloads = async () => /config_reloads_total{result="success"} \d+/.exec(await pod.metrics())[0];
    const before = await reloads();
    const notes = await cluster.helm('upgrade', values);
    await pod.syncVolumes();
    await eventually('a reload', async () => (await reloads()) !== before);
    return notes;
  }

  await t.test('a first rollout in warn mode, in one namespace', async (t) => {
    await cluster.apply(namespace('trial'));
    const notes = await upgrade({ config: { mode: 'warn' }, webhook: { namespaces: ['trial'] } });
    await eventually('silence elsewhere', async () => !(await cluster.dryRun(badCluster())).headers.warning);
    t.match(await cluster.verify(notes), { status: 0, stdout: /OK: kbguard warned .* namespace trial/ });
    t.match(await cluster.verify(`${denyNotes.trim()} -n trial`), { status: 1, stderr: /pass --mode warn/ });
  });

  await t.test('audit mode', async (t) => {
    await serveLogs(t, cluster, pod);
    const notes = await upgrade({ config: { mode: 'audit' } });
    t.match(await cluster.verify(notes), { status: 0, stdout: /OK: kbguard logged/ });
    await cluster.apply(namespace('trial', { 'kbguard.io/enforce': 'off' }));
    t.match(await cluster.verify(`${notes.trim()} -n trial`), { status: 1, stderr: /no sign that kbguard saw it/ });
    await upgrade({});
  });

  await t.test("on Fargate, verify.sh names the kubelet's port", async (t) => {
    await addPod(cluster, 'on-fargate', 'fargate-ip-10-0-0-1');
    t.match(await cluster.verify(denyNotes), { status: 1, stderr: /runs on Fargate, where port 10250/ });
    await cluster.call('DELETE', `${CORE}/pods/on-fargate?gracePeriodSeconds=0`);
  });

  await t.test('a deleted Secret is made again', (t) => restoreSecret(t, cluster));
  await t.test('helm upgrade', (t) => upgradeToFail(t, cluster));
  const podMetrics = await pod.metrics();
  await pod.stop();

  await t.test('while kbguard is down', async (t) => {
    await outage(t, cluster);
    t.match(await cluster.verify(denyNotes), { status: 1, stderr: /cannot reach kbguard/ });

    await cluster.helm('upgrade', { webhook: { ...FAIL.webhook, offSwitch: false } });
    t.ok(await cluster.answers(500, clusterOf({}, { namespace: 'urgent' })), 'a value removes the off switch');

    await cluster.helm('upgrade');
    await cluster.answers(201, badCluster());
    t.match(await cluster.verify(denyNotes), { status: 1, stderr: /no sign that kbguard saw it/ }, 'under Ignore');
  });

  await t.test('the alerts name metrics that exist', async (t) => {
    const alerts = await cluster.helm('template', { metrics: { alerts: { enabled: true } } });
    const exposed = podMetrics + (await cluster.get('/metrics'));
    const names = new Set(alerts.match(/\b(kbguard|apiserver)_\w+/g));
    t.equal(names.size, 8);
    for (const name of names) t.ok(exposed.includes(`# TYPE ${name} `), name);
  });

  await t.test('helm uninstall', async (t) => {
    await uninstall(t, cluster);
    t.match(await cluster.verify(denyNotes), { status: 1, stderr: /is not registered/ });
  });

  await t.test('the plain manifests, on a KubeBlocks that serves only v1alpha1', async (t) => {
    const manifests = ['-k', join(ROOT, 'deploy/manifests')];
    await cluster.call('DELETE', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/clusters.apps.kubeblocks.io');
    t.match(await cluster.kubectl(['apply', ...manifests]), { status: 0 });
    await eventually('KubeBlocks to be gone', async () =>
      /is not installed/.test((await cluster.verify(denyNotes)).stderr),
    );
    await installCrds(cluster, [crd('Cluster', { scope: 'Namespaced', versions: ['v1alpha1'] })]);

    const pod = await cluster.startPod();
    t.teardown(() => pod.stop());
    await cluster.answers(403, badCluster({ apiVersion: 'apps.kubeblocks.io/v1alpha1' }));
    t.match(await cluster.verify(denyNotes), { status: 0, stdout: /OK: kbguard refused/ });
    t.match(await cluster.kubectl(['diff', ...manifests]), { status: 0, stdout: /^$/ });
  });
});
