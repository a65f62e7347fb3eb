// Reads the manifests that a command was given. A repository holds much else, which must cost little and fail nothing.
import { parseDocuments, type Input } from '../documents/documents.js';
import { excluding } from '../documents/gitignore.js';
import { MANIFEST_FILE_BYTES, STATE_FILE_BYTES } from '../documents/limits.js';
import { mayHoldJudged, mentionsKubeBlocks } from '../documents/may-hold.js';
import { isManifest, unwrapLists } from '../documents/objects.js';
import { joined, readFiles, type TextFile } from '../documents/read.js';
import { Unfilled } from '../documents/templates.js';
import { tooLarge } from '../documents/text.js';
import { isJudged } from '../judge/judged-kinds.js';
import { isKind } from '../state/kinds.js';
import { InputError } from '../util/errors.js';
import { identityOf } from './identity.js';

export interface Manifests extends Input {
  /** Of the files that hold something to judge. */
  texts: Map<string, string>;
  /** How many documents were passed over without being parsed. */
  unread: number;
}

const KIND = /\bkind["']?\s*:\s*["']?([A-Za-z]+)/g;
const NAME = /\bname["']?\s*:\s*["']?([\w.-]+)/g;

/** Every application has these. One matters only if a manifest names it, or it takes a name or port of a Cluster's. */
const COMMON_KINDS = new Set('ConfigMap Secret Deployment Service ServiceAccount Pod PersistentVolumeClaim'.split(' '));

const captured = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), ([, word = '']) => word);
const stateKindsIn = (text: string) => captured(text, KIND).filter((kind) => isKind(kind.replace(/List$/, '')));
const documentsIn = (text: string) => text.match(/^kind:/gm)?.length ?? 1;

/** A template is meant to stay one, so its owner needs a way to check the folder around it. */
function withWayOut(error: InputError): InputError {
  if (!(error instanceof Unfilled)) return error;
  return new InputError(`${error.message} (or leave it out with --exclude)`, error.file, error.line);
}

/** What is wrong with a file in a folder is reported only if the file may hold something to judge. */
function parsed({ file, text, found }: TextFile): Input {
  const input =
    text.length > MANIFEST_FILE_BYTES
      ? { documents: [], errors: [tooLarge(file, MANIFEST_FILE_BYTES)] }
      : parseDocuments(file, text);
  if (!found || input.errors.length === 0) return input;
  return { ...input, errors: mayHoldJudged(text) ? input.errors.map(withWayOut) : [] };
}

/** Whether the objects in a file that never mentions KubeBlocks could change a verdict. */
function relevanceTo(texts: Iterable<string>, clusters: Set<string | undefined>): (text: string) => boolean {
  let words: Set<string> | undefined;
  const isNamed = (name: string) => (words ??= new Set([...texts].join(' ').split(/[^\w.-]+/))).has(name);
  const isDerived = (name: string) =>
    [...name.matchAll(/-/g)].some(
      ({ index }) => clusters.has(name.slice(0, index)) || clusters.has(name.slice(index + 1)),
    );
  return (text) =>
    stateKindsIn(text).some((kind) => kind !== 'Cluster' && !COMMON_KINDS.has(kind)) ||
    text.includes('nodePort') ||
    captured(text, NAME).some((name) => isDerived(name) || isNamed(name));
}

export async function readManifests(paths: readonly string[], exclude: string[] = []): Promise<Manifests> {
  const excludes = exclude.length > 0 ? excluding(exclude) : undefined;
  // A file in a folder is looked into even if it is too large for manifests, since it may hold none.
  const choice = { gitignore: true, excludes, foundBytes: STATE_FILE_BYTES };
  const inputs: Input[] = [];
  const texts = new Map<string, string>();
  const clusters = new Set<string | undefined>();
  const maybes: TextFile[] = [];
  let unread = 0;
  const parse = (each: TextFile) => {
    const input = parsed(each);
    inputs.push(input);
    if (input.documents.length + input.errors.length === 0 && each.found) unread += documentsIn(each.text);
    for (const manifest of input.documents.flatMap(unwrapLists).filter(isManifest)) {
      if (!isJudged(manifest.value)) continue;
      texts.set(each.file, each.text);
      clusters.add(identityOf(manifest).name);
    }
  };

  for await (const each of readFiles(paths, MANIFEST_FILE_BYTES, choice)) {
    if (!('text' in each)) inputs.push({ documents: [], errors: [each] });
    else if (!each.found || mentionsKubeBlocks(each.text)) parse(each);
    else if (stateKindsIn(each.text).length > 0) maybes.push(each);
    else unread += documentsIn(each.text);
  }
  const isRelevant = relevanceTo(texts.values(), clusters);
  for (const each of maybes) {
    if (isRelevant(each.text)) parse(each);
    else unread += documentsIn(each.text);
  }
  return { ...joined(inputs), texts, unread };
}
