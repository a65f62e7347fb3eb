// The API server's validation of what a variable or a file reads from its own pod.
import { at, type FieldPath } from '../field-path.js';
import { millisOf } from '../quantity.js';
import type { FieldRef, ResourceFieldRef } from '../submitted.js';
import { choice, type Fault } from './checks.js';
import { annotationKey, labelKey } from './metadata.js';

const IDENTITY = ['metadata.name', 'metadata.namespace', 'metadata.uid'];
const ADDRESSES = ['status.hostIP', 'status.hostIPs', 'status.podIP', 'status.podIPs'];
const READABLE = {
  variable: [...IDENTITY, 'spec.nodeName', 'spec.serviceAccountName', ...ADDRESSES],
  file: [...IDENTITY, 'metadata.labels', 'metadata.annotations'],
};

export function fieldRef({ apiVersion, fieldPath }: FieldRef, path: FieldPath, reader: keyof typeof READABLE): Fault {
  const place = at(path, 'fieldPath');
  const version = choice(apiVersion || undefined, ['v1'], "a Pod's apiVersion", at(path, 'apiVersion'));
  const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/s.exec(fieldPath) ?? [];
  if (version ?? map) return version ?? (map === 'labels' ? labelKey : annotationKey)(key, place);
  const field = fieldPath === 'spec.host' ? 'spec.nodeName' : fieldPath;
  const fault = choice(field, READABLE[reader], `a field of its pod that a ${reader} can read`, place);
  const meant = /^metadata\.(labels|annotations)/.exec(fieldPath)?.[0];
  return fault && meant ? { ...fault, fix: `name one key in single quotes, as in ${meant}['team'].` } : fault;
}

const RESOURCES = ['cpu', 'memory', 'ephemeral-storage'].flatMap((name) => [`limits.${name}`, `requests.${name}`]);
const BYTE_DIVISORS = ['1', '1Ki', '1Mi', '1Gi', '1k', '1M', '1G', '1T', '1P', '1E', '1Ti', '1Pi', '1Ei'];

export function resourceFieldRef({ resource, divisor }: ResourceFieldRef, path: FieldPath): Fault {
  const isHugePages = /^(limits|requests)\.hugepages-/.test(resource);
  const fault = isHugePages ? undefined : choice(resource, RESOURCES, "a container's resource", at(path, 'resource'));
  const divisors = resource.endsWith('.cpu') ? ['1', '1m'] : BYTE_DIVISORS;
  if (fault ?? ['0', ...divisors].some((allowed) => millisOf(allowed) === millisOf(divisor))) return fault;
  const fix = `use ${divisors === BYTE_DIVISORS ? 'one unit, such as 1 or 1Mi' : '1 or 1m'}.`;
  return { path: at(path, 'divisor'), cause: `${divisor} is not a divisor for ${resource}`, fix };
}
