// A snapshot of revision 1 kept less of a Cluster's spec than kbguard reads now. Both sides of a comparison are cut to
// what it kept, or else an untouched Cluster would look edited.
import { isRecord } from '../kubernetes/objects/shape.js';

const words = (text: string) => new Set(text.split(/\s+/));

const FIELDS = words(`accessModes affinity allocateLoadBalancerNodePorts availabilityPolicy class classDefRef cluster
  clusterDef clusterIP clusterServiceSelector clusterVersionRef compDef component componentDef componentDefRef
  componentSelector configs cpu credential disableExporter discrete effect enabledLogs end env flatInstanceOrdinal
  hostNetwork hostPorts image instances issuer key labelSelector matchExpressions matchFields matchLabelKeys maxSkew
  memory minDomains mismatchLabelKeys monitor name namespace namespaceSelector namespaces network nodeAffinity
  nodeAffinityPolicy nodeName nodePort nodeSelectorTerms nodeTaintsPolicy offline offlineInstances operator ordinals
  persistentVolumeClaim claimName persistentVolumeClaimName podAffinity podAntiAffinity podFQDNs podService port ports
  protocol ranges replicas requiredDuringSchedulingIgnoredDuringExecution resources runtimeClassName schedulerName
  schedulingPolicy selector service serviceAccountName serviceDescriptor serviceName serviceRefs serviceType
  serviceVersion services shardIDs shardTemplates sharding shardingDef shardingSelector shards size spec specs start stop
  storage storageClassName tenancy tls tolerationSeconds tolerations topology topologyKey topologyKeys
  topologySpreadConstraints type updateStrategy value values volumeAttributesClassName volumeClaimTemplates volumeMode
  volumeMounts volumeName volumes whenUnsatisfiable`);
const WHOLE_MAPS = words('labels limits matchLabels nodeLabels nodeSelector requests');
const ONLY_PRESENCE = words('emptyDir ephemeral secretRef switchPolicy userResourceRefs valueFrom');

export function inRevision1(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((entry) => inRevision1(entry, key));
  if (!isRecord(value)) return key === 'clusterIP' && value !== 'None' ? undefined : value;
  const kept = (field: string) => {
    if (WHOLE_MAPS.has(field)) return key === 'volumeClaimTemplates' ? undefined : value[field];
    if (ONLY_PRESENCE.has(field)) return value[field] && {};
    return FIELDS.has(field) ? inRevision1(value[field], field) : undefined;
  };
  return Object.fromEntries(Object.keys(value).map((field) => [field, kept(field)]));
}
