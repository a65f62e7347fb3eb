import t from 'tap';
import { admittedPod, podTotal } from '#src/kubernetes/objects/pod-defaults.js';

const cpu = (value, fields) => ({ resources: { requests: { cpu: value } }, ...fields });
const sidecar = (value) => cpu(value, { restartPolicy: 'Always' });
const total = (pod) => podTotal(pod, 'requests').get('cpu');

t.test('a pod costs its containers and sidecars, or its costliest init step', async (t) => {
  t.equal(total({ containers: [cpu('1'), cpu('1')], initContainers: [cpu('1500m')] }), 2000);
  t.equal(total({ containers: [cpu('1')], initContainers: [sidecar('1'), cpu('3')] }), 4000);
  t.equal(total({ containers: [cpu('1')], initContainers: [cpu('3'), sidecar('1')] }), 3000);
  t.equal(total({ containers: [cpu('1')], overhead: { cpu: '250m' }, ...cpu('2') }), 2250);
});

t.test("a limit stands in for a request before a LimitRange's default does", async (t) => {
  const limits = [{ type: 'Container', max: { cpu: '4', memory: '8Gi' }, defaultRequest: { cpu: '100m' } }];
  const pod = admittedPod({ containers: [{ resources: { limits: { cpu: '0' } } }, {}] }, [
    { metadata: { name: 'a' }, spec: { limits } },
  ]);
  t.same(
    pod.containers.map(({ resources }) => resources.requests),
    [
      { cpu: '0', memory: '8Gi' },
      { cpu: '100m', memory: '8Gi' },
    ],
  );
});
