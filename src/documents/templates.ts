import { isRecord } from '../kubernetes/objects/shape.js';

export const UNRENDERED =
  'this is an unrendered Helm template, not a manifest. Render it first: helm template CHART | kbguard check -';

const ACTION = /^(?!\s*#).*\{\{/;
const HELM_WORDS = /\{\{[^}\n]{0,200}(?:\.(?:Values|Release|Chart)\b|\b(?:include|template|define) ")/;

/** The index of the first line that has a template action. */
export function firstActionLine(text: string): number {
  const index = text.split('\n').findIndex((line) => ACTION.test(line));
  return Math.max(0, index);
}

/** Whether a template action explains why YAML broke at this line. Sound manifests have actions too, inside text. */
export function brokenByTemplate(text: string, line: number): boolean {
  const nearby = text.split('\n').slice(Math.max(0, line - 1), line + 1);
  return nearby.some((written) => ACTION.test(written)) || HELM_WORDS.test(text);
}

/** Some templates are valid YAML: `name: {{ x }}` is a mapping whose key is a mapping, and actions can be quoted. */
export function parsedFromTemplate(value: unknown): boolean {
  const json = JSON.stringify(value);
  if (json.includes('"[object Object]":')) return true;
  // Other kinds carry templates as data: a ConfigMap may hold a whole chart's values.
  if (!isRecord(value) || (value.kind !== 'Cluster' && value.kind !== 'OpsRequest')) return false;
  const name = isRecord(value.metadata) ? value.metadata.name : undefined;
  return (typeof name === 'string' && name.includes('{{')) || /"\{\{-? *\.(?:Values|Release|Chart)\b/.test(json);
}
