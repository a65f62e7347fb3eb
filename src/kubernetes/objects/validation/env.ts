// The API server's validation of a container's variables. No message holds a value.
import { quoted } from '../../../util/phrases.js';
import { isAtLeast } from '../../../util/version.js';
import { at, type FieldPath } from '../field-path.js';
import type { EnvEntry, KeyRef } from '../submitted.js';
import { each, oneSource, required, subdomain, syntax, within, type Fault, type Invalid } from './checks.js';
import { fieldRef, resourceFieldRef } from './downward-api.js';

const isPlain = (text: string) => /^[-.\w]+$/.test(text) && text !== '.' && !text.startsWith('..');
const dataKey = syntax((key) => key.length <= 253 && isPlain(key), 'letters, digits, "-", "_" and "."');

function variableName(name: string, path: FieldPath, server: string | undefined): Fault {
  if (!name) return { path, cause: 'A variable has no name', fix: 'give it one.' };
  // What follows the sign was meant as the value.
  const [stem = '', value] = name.split('=');
  if (value !== undefined) {
    const cause = `The name of the variable ${quoted(stem)} goes on with "="`;
    return { path, cause, fix: `name it ${quoted(stem || 'NAME')}, and put the rest in value.` };
  }
  const cause = `${quoted(name)} is not a valid variable name`;
  const fix = 'use letters, digits and "_", and start with a letter.';
  if (!/^[ -~]+$/.test(name)) return { path, cause, fix };
  if (isAtLeast(server, '1.32') !== false || (isPlain(name) && !/^\d/.test(name))) return;
  // From 1.30 a feature gate allows it.
  const unsure = isAtLeast(server, '1.30');
  return { path, cause: `${cause} before Kubernetes 1.32`, fix, unsure };
}

const keyRef = (kind: string, owner: string) => (ref: KeyRef, path: FieldPath) =>
  required(ref, 'name', `The ${kind} reference of ${owner}`, path) ??
  subdomain(ref.name, `name for a ${kind}`, at(path, 'name')) ??
  dataKey(ref.key, `key of a ${kind}`, at(path, 'key'));

function source({ name, value, valueFrom }: EnvEntry, path: FieldPath): Fault {
  if (!valueFrom) return undefined;
  const owner = `The variable ${quoted(name)}`;
  if (Object.keys(valueFrom).length === 0) {
    const fix = 'add secretKeyRef, configMapKeyRef, fieldRef or resourceFieldRef, or remove valueFrom.';
    return { path, cause: `${owner} has a valueFrom with no source`, fix };
  }
  if (value) return { path, cause: `${owner} has both value and valueFrom`, fix: 'keep one of them.' };
  return (
    oneSource(valueFrom, owner, path) ??
    within(valueFrom, 'fieldRef', path, (ref, place) => fieldRef(ref, place, 'variable')) ??
    within(valueFrom, 'resourceFieldRef', path, resourceFieldRef) ??
    within(valueFrom, 'configMapKeyRef', path, keyRef('ConfigMap', quoted(name))) ??
    within(valueFrom, 'secretKeyRef', path, keyRef('Secret', quoted(name)))
  );
}

export function invalidEnv(env: EnvEntry[], path: FieldPath, server: string | undefined): Invalid[] {
  return each(
    env,
    path,
    (entry, place) => variableName(entry.name, at(place, 'name'), server) ?? source(entry, at(place, 'valueFrom')),
  );
}
