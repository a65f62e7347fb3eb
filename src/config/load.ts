import { parseDocuments, type Document } from '../documents/documents.js';
import { CONFIG_FILE_BYTES } from '../documents/limits.js';
import { readText } from '../documents/text.js';
import { formatPath } from '../kubernetes/objects/field-path.js';
import { isRecord } from '../kubernetes/objects/shape.js';
import { InputError } from '../util/errors.js';
import type { Config } from './config.js';
import { overDefaults } from './defaults.js';

const HEADER = 'a configuration starts with "apiVersion: kbguard.io/v1" and "kind: Config".';
const MOST_MISTAKES = 10;

/**
 * A key with nothing after it, as when its entries are commented out, leaves the default. Within a list there is no
 * default, and it stays a mistake: an exception whose `names` were dropped would waive every name.
 */
function withoutNulls(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, entry]) => entry !== null);
  return Object.fromEntries(entries.map(([key, entry]) => [key, withoutNulls(entry)]));
}

/** YAML reads a bare `off` as false. */
function restoreOff(actions: unknown): void {
  if (!isRecord(actions)) return;
  for (const [key, action] of Object.entries(actions)) if (action === false) actions[key] = 'off';
}

async function readOneDocument(path: string): Promise<Document> {
  const { documents, errors } = parseDocuments(path, await readText(path, CONFIG_FILE_BYTES));
  const [document, second] = documents;
  if (errors[0]) throw errors[0];
  if (!document) throw new InputError(`the file is empty, but ${HEADER}`, path);
  if (second) throw new InputError('a configuration is one document, but a second starts here.', path, second.lineOf());
  return document;
}

/** The shipped policies, with the file at `path` checked and laid over them. It may name only `ruleIds`. */
export async function loadConfig(path: string | undefined, ruleIds: readonly string[]): Promise<Config> {
  if (path === undefined) return overDefaults();
  const document = await readOneDocument(path);
  const overlay = withoutNulls(document.value);
  if (!isRecord(overlay) || overlay.apiVersion !== 'kbguard.io/v1' || overlay.kind !== 'Config') {
    const key = isRecord(overlay) && overlay.apiVersion === 'kbguard.io/v1' ? 'kind' : 'apiVersion';
    throw new InputError(HEADER, path, document.lineOf([key]));
  }
  restoreOff(overlay.policies);
  restoreOff(overlay.rules);
  if (overlay.mode === false) overlay.mode = 'off';

  const { mistakesIn } = await import('./mistakes.js');
  const [first, ...others] = mistakesIn(overlay, ruleIds)
    .map(
      ({ path: at, message, fix }) =>
        new InputError(`${formatPath(at)} ${message} Fix: ${fix}`, path, document.lineOf(at)),
    )
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .slice(0, MOST_MISTAKES);
  if (!first) return overDefaults(overlay);
  throw new InputError([first.message, ...others.map(({ located }) => located)].join('\n'), path, first.line);
}
