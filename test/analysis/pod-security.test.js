// Puts pods to a real API server's Pod Security admission, and expects the same checks to fail.
import t from 'tap';
import { enforcedStandard, securityViolations } from '#src/analysis/pod-security.js';
import { podSpec } from '#src/kubernetes/objects/pod-spec.js';
import { read } from '#src/kubernetes/objects/shape.js';
import { succeed } from '../support/api-objects.js';
import { CONTROL_PLANE, startControlPlane } from '../support/control-plane.js';
import { needing } from '../support/programs.js';

const STANDARDS = [['baseline'], ['restricted'], ['restricted', 'v1.21']];
const plain = { name: 'plain', image: 'engine' };
const hardened = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };

/** A pod that meets `restricted`, but for what is given. */
const pod = ({ own, shared, ports, ...fields } = {}) => ({
  containers: [{ name: 'engine', image: 'engine', ports, securityContext: { ...hardened, ...own } }],
  securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' }, ...shared },
  ...fields,
});
const onEither = (context) => [pod({ own: context }), pod({ shared: context })];

const PODS = [
  pod(),
  { containers: [plain] },
  pod({ initContainers: [plain] }),
  pod({ hostNetwork: true }),
  pod({ hostNetwork: true, ports: [{ containerPort: 80 }] }),
  pod({ hostPID: true }),
  pod({ hostIPC: true }),
  pod({ ports: [{ containerPort: 80 }] }),
  pod({ ports: [{ containerPort: 80, hostPort: 80 }] }),
  ...[
    { hostPath: { path: '/' } },
    { nfs: { server: 'files', path: '/' } },
    { emptyDir: {} },
    { secret: { secretName: 'a' } },
  ].map((source) => pod({ volumes: [{ name: 'more', ...source }] })),
  pod({ own: { privileged: true, allowPrivilegeEscalation: undefined } }),
  ...['SYS_ADMIN', 'CHOWN', 'NET_BIND_SERVICE'].map((name) =>
    pod({ own: { capabilities: { drop: ['ALL'], add: [name] } } }),
  ),
  ...['net.core.somaxconn', 'net.ipv4.tcp_syncookies'].map((name) =>
    pod({ shared: { sysctls: [{ name, value: '1' }] } }),
  ),
  ...onEither({ runAsUser: 0 }),
  ...onEither({ runAsUser: 1000 }),
  ...onEither({ runAsNonRoot: false }),
  ...onEither({ seccompProfile: { type: 'Unconfined' } }),
  ...onEither({ appArmorProfile: { type: 'Unconfined' } }),
  ...onEither({ seLinuxOptions: { type: 'spc_t' } }),
  ...onEither({ seLinuxOptions: { type: 'container_t', level: 's0' } }),
  pod({ own: { runAsNonRoot: true }, shared: { runAsNonRoot: undefined } }),
  pod({ own: { runAsNonRoot: true }, shared: { runAsNonRoot: false } }),
  pod({ own: { seccompProfile: { type: 'RuntimeDefault' } }, shared: { seccompProfile: undefined } }),
];

/** The message lists each check with its details in parentheses. */
function checksIn({ status, body }) {
  if (status === 201) return [];
  const [, checks] = /violates PodSecurity "[^"]+": (.*)/.exec(body.message) ?? [];
  if (!checks) throw new Error(body.message);
  return checks
    .replace(/ \([^)]*\)/g, '')
    .replace('profiles', 'profile')
    .split(', ');
}

t.test('Pod Security', { timeout: 120_000, ...(await needing(CONTROL_PLANE)) }, async (t) => {
  const controlPlane = await startControlPlane({ extraFlags: { 'allow-privileged': true } });
  t.teardown(() => controlPlane.stop());
  for (const [i, [level, version = 'latest']] of STANDARDS.entries()) {
    const labels = {
      'pod-security.kubernetes.io/enforce': level,
      'pod-security.kubernetes.io/enforce-version': version,
    };
    await succeed(controlPlane, 'POST', '/api/v1/namespaces', { metadata: { name: `team-${i}`, labels } });
    for (const spec of PODS) {
      const reply = await controlPlane.call('POST', `/api/v1/namespaces/team-${i}/pods?dryRun=All`, {
        metadata: { name: 'db' },
        spec,
      });
      const ours = securityViolations(read(podSpec, spec).value, enforcedStandard(labels));
      t.same(ours.sort(), checksIn(reply).sort(), `${level} ${version}: ${JSON.stringify(spec)}`);
    }
  }
});
