// Why Pod Security admission would refuse a pod. The checks have the names that the API server gives them.
import type { Container, PodSpec } from '../kubernetes/objects/pod-spec.js';
import { restrictedVolumeFields } from '../kubernetes/objects/security-fields.js';

const ENFORCE_LABEL = 'pod-security.kubernetes.io/enforce';

export interface Standard {
  level: 'baseline' | 'restricted';
  /** The Kubernetes 1.x whose edition the namespace pins; Infinity for the latest. */
  minor: number;
}

/** The API server takes a level that it does not know for `restricted`. */
export function enforcedStandard(labels: Record<string, string> = {}): Standard | undefined {
  const level = labels[ENFORCE_LABEL];
  if (level === undefined || level === 'privileged') return undefined;
  const pinned = /^v1\.(\d+)$/.exec(labels[`${ENFORCE_LABEL}-version`] ?? '')?.[1];
  return { level: level === 'baseline' ? level : 'restricted', minor: pinned ? Number(pinned) : Infinity };
}

const words = (text: string) => new Set(text.trim().split(/\s+/));
const DEFAULT_CAPABILITIES = words(`
  AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT`);
const SELINUX_TYPES = words('container_t container_init_t container_kvm_t container_engine_t');
const SAFE_SYSCTLS = words(`
  kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.ip_local_reserved_ports net.ipv4.ip_unprivileged_port_start
  net.ipv4.ping_group_range net.ipv4.tcp_syncookies net.ipv4.tcp_keepalive_time net.ipv4.tcp_fin_timeout
  net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes net.ipv4.tcp_rmem net.ipv4.tcp_wmem`);
const RESTRICTED_VOLUMES = Object.keys(restrictedVolumeFields);

type Context = NonNullable<Container['securityContext']>;

interface Subject {
  pod: PodSpec;
  containers: Container[];
  /** Each container's own. */
  own: Context[];
  /** Those, and the pod's. */
  all: Context[];
  /** Each container's, over the pod's. */
  effective: Context[];
}

interface Check {
  name: string;
  level: Standard['level'];
  /** The first minor version that has it. */
  since?: number;
  /** The stricter check that the API server reports in its place. */
  overriddenBy?: string;
  fails(subject: Subject): unknown;
}

const sharesUsers = ({ pod }: Subject) => pod.hostUsers !== false;

const CHECKS: Check[] = [
  { name: 'host namespaces', level: 'baseline', fails: ({ pod }) => pod.hostNetwork || pod.hostPID || pod.hostIPC },
  {
    name: 'hostPath volumes',
    level: 'baseline',
    overriddenBy: 'restricted volume types',
    fails: ({ pod }) => pod.volumes?.some(({ hostPath }) => hostPath),
  },
  {
    name: 'hostPort',
    level: 'baseline',
    // On the host's network, every container port is a host port.
    fails: ({ pod, containers }) =>
      containers.some(({ ports }) => ports?.some((port) => port.hostPort || pod.hostNetwork)),
  },
  { name: 'privileged', level: 'baseline', fails: ({ own }) => own.some(({ privileged }) => privileged) },
  {
    name: 'non-default capabilities',
    level: 'baseline',
    overriddenBy: 'unrestricted capabilities',
    fails: ({ own }) =>
      own.some(({ capabilities }) => capabilities?.add?.some((name) => !DEFAULT_CAPABILITIES.has(name))),
  },
  {
    name: 'forbidden AppArmor profile',
    level: 'baseline',
    fails: ({ all }) => all.some(({ appArmorProfile }) => appArmorProfile?.type === 'Unconfined'),
  },
  {
    name: 'seLinuxOptions',
    level: 'baseline',
    fails: ({ all }) =>
      all.some(({ seLinuxOptions: { type, user, role } = {} }) => user || role || (type && !SELINUX_TYPES.has(type))),
  },
  {
    name: 'procMount',
    level: 'baseline',
    fails: (subject) => sharesUsers(subject) && subject.own.some(({ procMount }) => procMount === 'Unmasked'),
  },
  {
    name: 'seccompProfile',
    level: 'baseline',
    since: 19,
    fails: ({ all }) => all.some(({ seccompProfile }) => seccompProfile?.type === 'Unconfined'),
  },
  {
    name: 'forbidden sysctls',
    level: 'baseline',
    fails: ({ pod }) => pod.securityContext?.sysctls?.some(({ name }) => !SAFE_SYSCTLS.has(name)),
  },
  {
    name: 'restricted volume types',
    level: 'restricted',
    fails: ({ pod }) => pod.volumes?.some((volume) => RESTRICTED_VOLUMES.some((source) => source in volume)),
  },
  {
    name: 'allowPrivilegeEscalation != false',
    level: 'restricted',
    since: 8,
    fails: ({ own }) => own.some(({ allowPrivilegeEscalation }) => allowPrivilegeEscalation !== false),
  },
  {
    name: 'unrestricted capabilities',
    level: 'restricted',
    since: 22,
    fails: ({ own }) =>
      own.some(
        ({ capabilities: { add, drop } = {} }) =>
          !drop?.includes('ALL') || add?.some((name) => name !== 'NET_BIND_SERVICE'),
      ),
  },
  {
    name: 'runAsNonRoot != true',
    level: 'restricted',
    fails: (subject) =>
      sharesUsers(subject) &&
      (subject.pod.securityContext?.runAsNonRoot === false ||
        subject.effective.some(({ runAsNonRoot }) => !runAsNonRoot)),
  },
  {
    name: 'runAsUser=0',
    level: 'restricted',
    since: 23,
    fails: (subject) => sharesUsers(subject) && subject.all.some(({ runAsUser }) => runAsUser === 0),
  },
  {
    name: 'seccompProfile',
    level: 'restricted',
    since: 19,
    fails: ({ effective }) => effective.some(({ seccompProfile }) => !seccompProfile),
  },
];

/** The names of the checks that the pod fails. */
export function securityViolations(pod: PodSpec, { level, minor }: Standard): string[] {
  const containers = [...pod.containers, ...(pod.initContainers ?? [])];
  const own = containers.map(({ securityContext = {} }) => securityContext);
  const shared = pod.securityContext ?? {};
  const subject = {
    pod,
    containers,
    own,
    all: [shared, ...own],
    effective: own.map((each) => ({ ...shared, ...each })),
  };
  const failed = CHECKS.filter(
    (check) =>
      (check.level === 'baseline' || level === 'restricted') && (check.since ?? 0) <= minor && check.fails(subject),
  );
  const names = new Set(failed.map(({ name }) => name));
  for (const { name, overriddenBy = '' } of failed) if (names.has(overriddenBy)) names.delete(name);
  return [...names];
}
