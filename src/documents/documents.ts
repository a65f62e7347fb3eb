import { YAMLException } from 'js-yaml';
import { InputError } from '../util/errors.js';
import { EXPANDED_VALUES, LINED_DOCUMENT_BYTES, NESTING_DEPTH } from './limits.js';
import type { Step } from '../kubernetes/objects/field-path.js';
import { syntaxFault } from './syntax-error.js';
import { brokenByTemplate, firstActionLine, parsedFromTemplate, UNRENDERED } from './templates.js';
import { parseYaml, parseYamlWithLines } from './yaml.js';

/** A value, and the way back to where it was written. */
export interface Document<Value = unknown> {
  file: string;
  value: Value;
  /** The line of a field or, if it is not written, of its nearest written ancestor. */
  lineOf(steps?: readonly Step[]): number;
  /** What is written on one of its lines. */
  textOf: (line: number) => string;
}

/** One document's text. Each is parsed alone, as kubectl does, so that a broken one does not hide the others. */
interface Part {
  text: string;
  firstLine: number;
}

const YAML_BOUNDARY = /^(?=---(?:\s|$))|(?<=^\.\.\.[ \t]*\n)/m;
const JSON_TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|[{}]/g;
const DIRECTIVE = /^%(?:YAML|TAG) .*/gm;
const ALIAS = /(?:^|[\s[{,])\*[^\s*]/;
const CONTENT = /^(?!---\s*(?:#.*)?$)[ \t]*[^\s#]/m;

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** JSON objects may follow one another with no separator, as `jq` writes them. */
function splitJsonObjects(text: string): string[] {
  if (!/^\s*\{\s*"/.test(text)) return [text];
  const starts: number[] = [];
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(JSON_TOKEN)) {
    if (token === '{' && depth++ === 0) starts.push(index);
    if (token === '}') depth--;
  }
  return starts.map((start, i) => text.slice(i === 0 ? 0 : start, starts[i + 1]));
}

function partsOf(text: string): Part[] {
  let nextLine = 1;
  const texts = /^(?:---|\.\.\.)/m.test(text) ? text.replace(DIRECTIVE, '').split(YAML_BOUNDARY) : [text];
  return texts.flatMap(splitJsonObjects).map((part) => {
    const firstLine = nextLine;
    nextLine += countLines(part);
    return { text: part, firstLine };
  });
}

/** Undefined if it is not JSON, though it may still be YAML in flow style. */
function parseJson(text: string): unknown[] | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  try {
    return [JSON.parse(text) as unknown];
  } catch {
    return undefined;
  }
}

/** Aliases cost nothing to parse, but whoever walks the result pays for every copy. */
function expandsWithinLimits(root: unknown): boolean {
  let count = 0;
  const fits = (value: unknown, depth: number): boolean => {
    if (++count > EXPANDED_VALUES || depth > NESTING_DEPTH) return false;
    return typeof value !== 'object' || value === null || Object.values(value).every((item) => fits(item, depth + 1));
  };
  return fits(root, 0);
}

function startOf({ text, firstLine }: Part): number {
  return firstLine + countLines(text.slice(0, Math.max(0, text.search(CONTENT))));
}

function parsePart(file: string, part: Part): unknown[] {
  const { text, firstLine } = part;
  const unrendered = () => new InputError(UNRENDERED, file, firstLine + firstActionLine(text));
  let values: unknown[];
  try {
    values = parseJson(text) ?? parseYaml(text);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = Math.min(error.mark.line, countLines(text.trimEnd()));
    if (brokenByTemplate(text, line)) throw unrendered();
    const fault = syntaxFault(text, line, error.reason);
    throw new InputError(fault.message, file, firstLine + fault.line);
  }
  if (text.includes('&') && ALIAS.test(text) && !expandsWithinLimits(values)) {
    const limits = `${EXPANDED_VALUES.toLocaleString('en')} values or ${NESTING_DEPTH} levels`;
    throw new InputError(`this document's aliases expand to more than the limit of ${limits}.`, file, startOf(part));
  }
  if (text.includes('{{') && values.some(parsedFromTemplate)) throw unrendered();
  return values;
}

function documentsOf(file: string, part: Part, values: unknown[]): Document[] {
  let parsed: ReturnType<typeof parseYamlWithLines> | undefined;
  const lineIn = (index: number, steps: readonly Step[]) => {
    if (part.text.length > LINED_DOCUMENT_BYTES) return undefined;
    try {
      parsed ??= parseYamlWithLines(part.text);
    } catch {
      // JSON that YAML cannot follow, such as very deep nesting, keeps only its first line.
      parsed = { values: [], lines: new WeakMap() };
    }
    let value = parsed.values[index];
    let line: number | undefined;
    for (const step of steps) {
      const found = parsed.lines.get(value as object)?.get(step);
      if (found === undefined) break;
      line = part.firstLine + found;
      value = (value as Record<Step, unknown>)[step];
    }
    return line;
  };
  let written: string[] | undefined;
  const textOf = (line: number) => (written ??= part.text.split('\n'))[line - part.firstLine] ?? '';
  return values.flatMap((value, index) => {
    const lineOf = (steps: readonly Step[] = []) => (steps.length > 0 && lineIn(index, steps)) || startOf(part);
    return value === null || value === undefined ? [] : [{ file, value, lineOf, textOf }];
  });
}

/** The documents of a YAML stream or of one or more JSON values, leaving out empty ones. */
export function parseDocuments(file: string, text: string): { documents: Document[]; errors: InputError[] } {
  const json = parseJson(text);
  if (json) return { documents: documentsOf(file, { text, firstLine: 1 }, json), errors: [] };
  const documents: Document[] = [];
  const errors: InputError[] = [];
  for (const part of partsOf(text)) {
    try {
      documents.push(...documentsOf(file, part, parsePart(file, part)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // A template's other documents would only repeat the message, or be judged half-rendered.
      if (error.message === UNRENDERED) return { documents: [], errors: [error] };
      errors.push(error);
    }
  }
  return { documents, errors };
}
