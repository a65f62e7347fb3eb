// A real kube-scheduler that is handed one pod at a time.
import { EventEmitter, once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { collectionPath, objectPath, succeed } from '../support/api-objects.js';

const DECISION_SECONDS = 120;

const configuration = (kubeconfig) => ({
  apiVersion: 'kubescheduler.config.k8s.io/v1',
  kind: 'KubeSchedulerConfiguration',
  clientConnection: { kubeconfig, qps: 5000, burst: 5000 },
  // Every filter and score is the default. This step only waits, a second at a time, for volumes already reserved.
  profiles: [{ schedulerName: 'default-scheduler', plugins: { preBind: { disabled: [{ name: 'VolumeBinding' }] } } }],
});

function decisionOn({ spec, status }) {
  if (spec.nodeName) return { nodeName: spec.nodeName };
  const refusal = status.conditions?.find(({ reason }) => reason === 'Unschedulable');
  return refusal && { reason: refusal.message.split(' preemption:')[0] };
}

/** Emits each decision under its pod's name. */
async function watchDecisions(controlPlane) {
  const { metadata } = await succeed(controlPlane, 'GET', '/api/v1/pods');
  const query = `watch=true&timeoutSeconds=86400&resourceVersion=${metadata.resourceVersion}`;
  const options = { ca: readFileSync(controlPlane.caFile), headers: { authorization: 'Bearer admin' } };
  const [stream] = await once(get(`${controlPlane.url}/api/v1/pods?${query}`, options), 'response');
  const decisions = new EventEmitter();
  const lines = createInterface({ input: stream }).on('line', (line) => {
    const { type, object } = JSON.parse(line);
    const decision = type === 'MODIFIED' && decisionOn(object);
    if (decision) decisions.emit(object.metadata.name, decision);
  });
  return { decisions, stop: () => (lines.on('error', () => {}), stream.destroy()) };
}

export async function startScheduler(controlPlane) {
  const config = join(controlPlane.folder, 'scheduler.json');
  writeFileSync(config, JSON.stringify(configuration(controlPlane.kubeconfig)));
  const watch = await watchDecisions(controlPlane);
  const launch = () => controlPlane.startComponent('kube-scheduler', { config });
  let program = await launch();
  let submissions = 0;

  return {
    /** Gives the pod as admitted, with the `nodeName` that it got, or else the `reason`, and then it is withdrawn. */
    async submit(pod) {
      // A name of its own, so that a late event of an earlier attempt is not taken for the answer.
      const name = `${pod.metadata.name}.${submissions++}`;
      const [admitted, [decision]] = await Promise.all([
        succeed(controlPlane, 'POST', collectionPath(pod), { ...pod, metadata: { ...pod.metadata, name } }),
        once(watch.decisions, name, { signal: AbortSignal.timeout(DECISION_SECONDS * 1000) }).catch(() => {
          throw new Error(`the scheduler did not decide on ${name}:\n${program.output.stderr.slice(-2000)}`);
        }),
      ]);
      if (!decision.nodeName) await succeed(controlPlane, 'DELETE', objectPath(admitted));
      return { pod: { ...admitted, metadata: pod.metadata }, ...decision };
    },
    /** A new scheduler lists everything before it decides anything, so none of its caches is behind. */
    async restart() {
      await program.stop();
      program = await launch();
    },
    stop: watch.stop,
  };
}
