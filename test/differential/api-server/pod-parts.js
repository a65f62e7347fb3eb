// Makes the parts of a manifest that end up in pods and claims. Each takes the values of values.js.
import { times } from '../../support/random.js';

const key = (v, i = 0) =>
  v.text([`team${i}`, `example.com/owner${i}`], ['a b', 'a/b/c', 'Example.com/x', 'a..b/x', '/x', 'x/']);
const labelValue = (v) => v.text(['shop', 'v1.2_3', ''], ['a@example.com', '-x', 'x'.repeat(64)]);

export const labels = (v) => Object.fromEntries(v.upTo(2, (i) => [key(v, i), labelValue(v)]));
export const annotations = (v) => Object.fromEntries(v.upTo(2, (i) => [key(v, i), 'any text: at all']));

const FIELDS = ['metadata.name', 'metadata.uid', "metadata.labels['team']", "metadata.annotations['a.b/c']"];
const ODD_FIELDS = [
  'spec.host',
  'status.phase',
  'metadata.labels',
  'status.podIPs',
  'metadata.labels.team',
  '',
  "spec.x['y']",
];

const fieldRef = (v, own) => ({
  apiVersion: v.choose([undefined, 'v1'], ['', 'v2']),
  fieldPath: v.text([...FIELDS, own], ODD_FIELDS),
});
const resourceFieldRef = (v) => ({
  containerName: v.choose(['engine'], [undefined, 'other']),
  resource: v.text(
    ['limits.cpu', 'requests.memory'],
    ['limits.hugepages-2Mi', 'limits.storage', 'requests.ephemeral-storage'],
  ),
  divisor: v.choose([undefined, '1', '0'], ['1m', '1Mi', '1G', '2', '100m', '512Mi']),
});
const objectName = (v) => v.text(['settings', 'db.settings'], [undefined, '', 'db_settings']);
const keyRef = (v) => ({ name: objectName(v), key: v.text(['password', 'tls.CA_1'], ['', '.', '..a', 'a/b']) });

const ENV_SOURCES = [
  (v) => ({ fieldRef: fieldRef(v, 'status.podIP') }),
  (v) => ({ resourceFieldRef: resourceFieldRef(v) }),
  (v) => ({ configMapKeyRef: keyRef(v) }),
  (v) => ({ secretKeyRef: keyRef(v) }),
];

/** One of `sources`, or oddly none or two. */
const sourced = (v, sources) => Object.assign({}, ...times(v.choose([1], [0, 2]), () => v.pick(sources)(v)));

export const env = (v, prefix) =>
  v.upTo(3, (i) => {
    const name = v.text([`${prefix}_${i}`, `${prefix}.${i}`], [`${prefix}${i}=b`, `1${prefix}${i}`, `${prefix} ${i}`]);
    if (v.chance(0.3)) return { name, value: 'text' };
    return { name, value: v.choose([undefined, ''], ['text']), valueFrom: sourced(v, ENV_SOURCES) };
  });

const mode = (v) => v.choose([undefined, 0o644, 0], [644, 0o777, 512, -1]);
const filePath = (v) => v.text([`conf/${v.hex(4)}`], ['same', 'same', '/abs', '../up', '..data', 'a/../b', 'a..b', '']);
const keyItems = (v) =>
  v.maybe(() => v.upTo(2, () => ({ key: v.choose(['k'], ['', 'a/b']), path: filePath(v), mode: mode(v) })));
const FILE_SOURCES = [(v) => ({ fieldRef: fieldRef(v, 'metadata.labels') }), ENV_SOURCES[1]];
const podItems = (v) => v.upTo(2, () => ({ path: filePath(v), mode: mode(v), ...sourced(v, FILE_SOURCES) }));

const PROJECTIONS = [
  (v) => ({ configMap: { name: objectName(v), items: keyItems(v) } }),
  (v) => ({ secret: { name: objectName(v), items: keyItems(v) } }),
  (v) => ({ downwardAPI: { items: podItems(v) } }),
  (v) => ({
    serviceAccountToken: { path: filePath(v), expirationSeconds: v.choose([undefined, 600], [599, 0, 2 ** 32 + 1]) },
  }),
];

export const claimSpec = (v) => ({
  accessModes: v.choose(
    [['ReadWriteOnce'], ['ReadWriteOncePod'], ['ReadWriteOnce', 'ReadOnlyMany']],
    [[], undefined, ['RWO'], ['ReadWriteOncePod', 'ReadWriteOnce'], ['ReadWriteOncePod', 'ReadWriteOncePod']],
  ),
  resources: { requests: { storage: v.choose(['20Gi', '500M'], [undefined, '0', '-1Gi', '1m']) } },
  storageClassName: v.text([undefined, 'fast']),
  volumeMode: v.text([undefined, 'Filesystem'], ['Block', '']),
});

const VOLUME_SOURCES = [
  (v) => ({
    emptyDir: { medium: v.text([undefined, 'Memory']), sizeLimit: v.choose([undefined, '1Gi'], ['-1', '0']) },
  }),
  (v) => ({
    hostPath: { path: v.text(['/var/db'], ['', '/a/../b', 'a']), type: v.text([undefined, 'Directory'], ['']) },
  }),
  (v) => ({ configMap: { name: objectName(v), defaultMode: mode(v), items: keyItems(v) } }),
  (v) => ({ secret: { secretName: objectName(v), defaultMode: mode(v), items: keyItems(v) } }),
  (v) => ({ downwardAPI: { defaultMode: mode(v), items: podItems(v) } }),
  (v) => ({ projected: { defaultMode: mode(v), sources: v.upTo(3, () => sourced(v, PROJECTIONS)) } }),
  (v) => ({ nfs: { server: v.text(['files.example'], ['']), path: v.text(['/db'], ['db', '']) } }),
  (v) => ({
    csi: { driver: v.text(['csi.example.com'], ['']), nodePublishSecretRef: v.maybe(() => ({ name: objectName(v) })) },
  }),
  (v) => ({ persistentVolumeClaim: { claimName: v.text(['shared'], ['']) } }),
  (v) => ({
    ephemeral: v.isOdd() ? {} : { volumeClaimTemplate: { metadata: { labels: labels(v) }, spec: claimSpec(v) } },
  }),
];

export const volumes = (v, prefix) =>
  v.upTo(2, (i) => ({ name: v.text([`${prefix}-${i}`]), ...sourced(v, VOLUME_SOURCES) }));

export const mounts = (v, volumes) =>
  volumes.map(({ name }, i) => ({
    name: v.choose([name], ['absent']),
    mountPath: v.choose([`/mnt/${i}`], ['/data', '/mnt/0', '', 'relative']),
    subPath: v.choose([undefined, 'part'], ['/abs', '../up']),
    subPathExpr: v.choose([undefined], ['$(POD)', '../up']),
  }));

export const address = (v) =>
  v.text(['10.0.0.10', 'fd00::10'], ['010.0.0.1', '10.0.0.256', 'dns.example', 'fe80::1%eth0', '']);

export const network = (v) => ({
  dnsPolicy: v.text([undefined, 'ClusterFirst', 'Default'], ['None', 'None', '']),
  dnsConfig: v.maybe(() => ({
    nameservers: times(v.choose([0, 1, 3], [4]), () => address(v)),
    searches: times(v.choose([0, 1, 2], [32, 33]), (i) =>
      i > 1
        ? 'corp'
        : v.text(['corp.example', 'corp.example.'], ['.', '_sip._tcp.example', 'a_b.example', 'a_.example']),
    ),
    options: v.maybe(() => [{ name: v.choose(['ndots'], ['', undefined]), value: '2' }]),
  })),
  hostAliases: v.maybe(() => [{ ip: address(v), hostnames: v.upTo(2, () => v.text(['old-db', 'db.example'])) }]),
  hostPorts: v.maybe(() => [
    { name: 'db', port: 7000 },
    { name: v.choose(['admin'], ['other']), port: v.choose([7001], [7000]) },
  ]),
});

export function resources(v) {
  const name = v.choose(
    ['cpu'],
    ['storage', 'CPU', 'example.com/gpu', 'example.com/gpu', 'example.com/a b', 'ephemeral-storage'],
  );
  const amount = () => v.choose(['1'], ['2', '500m', '0', '-1', undefined]);
  return { requests: { memory: '2Gi', [name]: amount() }, limits: { memory: '2Gi', [name]: amount() } };
}

const selector = (v) => ({ matchLabels: labels(v) });
const weight = (v) => v.choose([1, 100], [0, 101]);
const podTerm = (v) => ({ topologyKey: v.text(['kubernetes.io/hostname'], ['']), labelSelector: selector(v) });
const nodeTerm = (v) => ({
  matchExpressions: [
    {
      key: key(v),
      operator: v.text(['In', 'NotIn'], ['Exists', 'Gt']),
      values: v.choose([['1']], [[], ['1', '2'], ['a b']]),
    },
  ],
});

export const schedulingPolicy = (v) => ({
  nodeSelector: v.maybe(() => labels(v), 0.3),
  tolerations: v.maybe(() => [
    {
      key: v.text(['dedicated'], [undefined]),
      operator: v.text([undefined, 'Equal'], ['Exists']),
      value: labelValue(v),
      effect: v.text([undefined, 'NoSchedule', 'NoExecute']),
      tolerationSeconds: v.choose([undefined], [30]),
    },
  ]),
  topologySpreadConstraints: v.maybe(() => [
    { ...podTerm(v), maxSkew: v.choose([1], [0]), whenUnsatisfiable: v.text(['DoNotSchedule', 'ScheduleAnyway']) },
  ]),
  affinity: {
    nodeAffinity: v.maybe(() => ({
      requiredDuringSchedulingIgnoredDuringExecution: v.maybe(() => ({
        nodeSelectorTerms: v.isOdd() ? [] : [nodeTerm(v)],
      })),
      preferredDuringSchedulingIgnoredDuringExecution: v.maybe(() => [{ weight: weight(v), preference: nodeTerm(v) }]),
    })),
    podAntiAffinity: v.maybe(() => ({
      requiredDuringSchedulingIgnoredDuringExecution: v.maybe(() => [podTerm(v)]),
      preferredDuringSchedulingIgnoredDuringExecution: v.maybe(() => [
        { weight: weight(v), podAffinityTerm: podTerm(v) },
      ]),
    })),
  },
});
