import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { isRecord } from '../kubernetes/objects/shape.js';
import { packageFile } from '../util/package-files.js';
import type { Config } from './config.js';

function merge(base: unknown, overlay: unknown): unknown {
  if (!isRecord(base) || !isRecord(overlay)) return overlay ?? base;
  const keys = new Set([...Object.keys(base), ...Object.keys(overlay)]);
  return Object.fromEntries([...keys].map((key) => [key, merge(base[key], overlay[key])]));
}

let shipped: unknown;

/** The shipped policies with a valid configuration laid over them. Mappings merge key by key; lists replace. */
export function overDefaults(overlay: unknown = {}): Config {
  const read = (file: string) => load(readFileSync(packageFile(`#policies/${file}`), 'utf8'));
  // The tests check these against the schema, which spares each run the cost of compiling it.
  shipped ??= ['default.yaml', 'engines.yaml', 'platforms.yaml'].map(read).reduce(merge);
  return merge(shipped, overlay) as Config;
}
