// A worker that changes pods at a steady rate while it is switched on. Each is created, runs, is relabelled and goes.
import { Agent } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { collectionPath, objectPath } from '../../support/api-objects.js';
import { seeded } from '../../support/random.js';
import { callHttps } from '../../support/webhook.js';
import { CHURN_NAMESPACE } from '../fixtures/fleet.js';
import { podTemplate, runningPod } from '../fixtures/pods.js';

const { url, ca, nodeCount, perSecond } = workerData;
const PODS_OF_A_JOB = 5;
const LANES = 20;
const agent = new Agent({ keepAlive: true, ca });

async function call(method, path, body) {
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const headers = { authorization: 'Bearer admin', 'content-type': type };
  const reply = await callHttps(url + path, body, { agent, method, headers });
  if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${reply.body.message}`);
}

let serial = 0;

/** No job's name or labels come twice, so whatever is kept of pods that have gone shows as growth. */
function* changes() {
  for (;;) {
    const job = Math.floor(++serial / PODS_OF_A_JOB);
    const template = podTemplate({ app: `job-${job}`, namespace: CHURN_NAMESPACE, apart: job % 10 === 0 }, seeded(job));
    const pod = runningPod(template, { name: `job-${job}-${serial}`, node: serial % nodeCount, serial });
    yield ['POST', collectionPath(pod), pod];
    yield ['PATCH', `${objectPath(pod)}/status`, { status: pod.status }];
    yield ['PATCH', objectPath(pod), { metadata: { labels: { ...pod.metadata.labels, role: 'leader' } } }];
    yield ['DELETE', `${objectPath(pod)}?gracePeriodSeconds=0`];
  }
}

// A lane has one change under way at most, so a slow server lowers the rate and builds no backlog.
const lanes = Array.from({ length: LANES }, changes);
let running;

async function runLane(lane, i, run) {
  for (let turn = i; ; turn += LANES) {
    await sleep(Math.max(0, run.since + (turn * 1000) / perSecond - performance.now()));
    if (run.stopped) return;
    await call(...lane.next().value);
    run.changes++;
  }
}

parentPort.on('message', async (on) => {
  if (on) {
    const run = { since: performance.now(), changes: 0 };
    running = Object.assign(run, { ended: Promise.all(lanes.map((lane, i) => runLane(lane, i, run))) });
    return parentPort.postMessage('started');
  }
  running.stopped = true;
  const rate = (running.changes * 1000) / (performance.now() - running.since);
  await running.ended;
  parentPort.postMessage(rate);
});
