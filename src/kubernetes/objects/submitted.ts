// The parts of a Pod or Service that a manifest writes out, in the detail that validating them takes. They name
// Secrets, and keep nothing that could be one.
import { claimSpec } from './core-kinds.js';
import {
  flag,
  integer,
  intOrString,
  labels,
  list,
  map,
  name,
  presence,
  quantity,
  record,
  section,
  text,
  texts,
  type Of,
  type Shape,
} from './shape.js';

const WITHHELD = /^<(\d+) KiB withheld>$/;

/** How many whole KiB an annotation's value had. */
export function withheldKiB(value: string): number {
  return Number(WITHHELD.exec(value)?.[1] ?? Math.floor(Buffer.byteLength(value) / 1024));
}

/** A value may be secret, so only its rough size is kept. */
const withheld: Shape<string | undefined> = (value, trail) => {
  const written = text(value, trail);
  return written === undefined ? undefined : `<${withheldKiB(written)} KiB withheld>`;
};

export const annotations = map(withheld);

const fieldRef = record({ apiVersion: text, fieldPath: name });
const resourceFieldRef = record({ containerName: text, resource: name, divisor: quantity });
const keyRef = record({ name: text, key: name, optional: flag });

export const envEntry = record({
  name,
  value: text,
  valueFrom: record({ fieldRef, resourceFieldRef, configMapKeyRef: keyRef, secretKeyRef: keyRef }),
});

const file = record({ key: text, path: name, mode: integer, fieldRef, resourceFieldRef });
const files = { items: list(file), defaultMode: integer };

const projection = record({
  configMap: record({ name: text, items: list(file) }),
  secret: record({ name: text, items: list(file) }),
  downwardAPI: record({ items: list(file) }),
  serviceAccountToken: record({ path: name, expirationSeconds: integer }),
  clusterTrustBundle: presence,
});

/** In-tree drivers, whose fields may hold credentials. */
const OTHER_SOURCES =
  `awsElasticBlockStore azureDisk azureFile cephfs cinder fc flexVolume flocker gcePersistentDisk gitRepo
  glusterfs iscsi photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume`.split(/\s+/);

export const volumeEntry = record({
  name,
  persistentVolumeClaim: record({ claimName: name }),
  emptyDir: record({ medium: text, sizeLimit: quantity }),
  hostPath: record({ path: name, type: text }),
  configMap: record({ name: text, ...files }),
  secret: record({ secretName: text, ...files }),
  downwardAPI: record(files),
  projected: record({ sources: list(projection), defaultMode: integer }),
  nfs: record({ server: name, path: name }),
  csi: record({ driver: name, nodePublishSecretRef: record({ name: text }) }),
  ephemeral: record({ volumeClaimTemplate: record({ metadata: record({ labels, annotations }), spec: claimSpec }) }),
  ...(Object.fromEntries(OTHER_SOURCES.map((source) => [source, presence])) as Record<never, never>),
});

export const mountEntry = record({ name, mountPath: text, subPath: text, subPathExpr: text });

export const dnsFields = {
  dnsPolicy: text,
  dnsConfig: record({ nameservers: texts, searches: texts, options: list(record({ name })) }),
  hostAliases: list(record({ ip: name, hostnames: texts })),
};

export const servicePort = record({
  name: text,
  port: integer,
  protocol: text,
  appProtocol: text,
  targetPort: intOrString,
  nodePort: integer,
});

export const serviceTemplate = section({
  type: text,
  ports: list(servicePort),
  selector: labels,
  clusterIP: text,
  clusterIPs: texts,
  ipFamilies: texts,
  ipFamilyPolicy: text,
  externalName: text,
  externalIPs: texts,
  externalTrafficPolicy: text,
  internalTrafficPolicy: text,
  healthCheckNodePort: integer,
  allocateLoadBalancerNodePorts: flag,
  loadBalancerClass: text,
  loadBalancerSourceRanges: texts,
  sessionAffinity: text,
  sessionAffinityConfig: record({ clientIP: record({ timeoutSeconds: integer }) }),
});

export type FieldRef = Of<typeof fieldRef>;
export type ResourceFieldRef = Of<typeof resourceFieldRef>;
export type KeyRef = Of<typeof keyRef>;
export type EnvEntry = Of<typeof envEntry>;
export type ProjectedFile = Of<typeof file>;
export type Projection = Of<typeof projection>;
export type VolumeEntry = Of<typeof volumeEntry>;
export type MountEntry = Of<typeof mountEntry>;
export type Dns = Of<ReturnType<typeof record<typeof dnsFields>>>;
export type ServicePort = Of<typeof servicePort>;
export type ServiceTemplate = Of<typeof serviceTemplate>;
