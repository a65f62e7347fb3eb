import type { Document } from '../documents/documents.js';
import { STANDARD_INPUT } from '../documents/text.js';
import type { JudgedFinding, Verdict } from '../judge/verdict.js';
import type { RuleId } from '../rules/rule.js';
import type { InputError } from '../util/errors.js';

export interface PlacedFinding extends Omit<JudgedFinding, 'field' | 'edits'> {
  line?: number;
  /** Where the text of that line starts, and one past where it ends. Only SARIF asks, and JSON leaves it out. */
  columns?: () => [number, number];
}

export interface Result extends Pick<Verdict, 'kind' | 'namespace' | 'name' | 'allowed'> {
  /** Absent for a Cluster read from a live cluster. */
  file?: string;
  findings: PlacedFinding[];
  skipped: { rule: RuleId; reason: string }[];
}

/** What a run of `check` or `audit` found. */
export interface RunResults {
  results: Result[];
  errors: InputError[];
  /** Documents of other kinds. */
  passedOver: number;
  /** How many objects named no namespace and were judged in `default`. */
  assumedNamespace: number;
}

/** Every output format is made from this alone. */
export interface Report extends RunResults {
  snapshot?: { takenAt: string; ageSeconds: number };
  contact?: string;
  /** The least action that fails the run. */
  failOn: 'deny' | 'warn' | 'never';
}

function columnsOf(text: string): [number, number] {
  return [Math.max(0, text.search(/\S/)) + 1, text.trimEnd().length + 1];
}

export function resultOf({ kind, namespace, name, allowed, findings, skipped }: Verdict, source?: Document): Result {
  return {
    file: source?.file,
    kind,
    namespace,
    name,
    allowed,
    findings: findings.map(({ rule, action, path, field, message, fix, suggestion, waived }) => {
      const rest = { message, fix, ...(suggestion && { suggestion }), ...(waived && { waived }) };
      if (!source) return { rule, action, path, ...rest };
      const line = source.lineOf(field);
      return { rule, action, path, line, columns: () => columnsOf(source.source.textOf(line)), ...rest };
    }),
    skipped: skipped.map(({ rule, reason }) => ({ rule, reason })),
  };
}

export function fails({ action }: Pick<JudgedFinding, 'action'>, failOn: Report['failOn']): boolean {
  return failOn !== 'never' && (action === 'deny' || action === failOn);
}

export function exitStatus({ results, errors, failOn }: Report): 0 | 1 | 2 {
  if (errors.length > 0) return 2;
  return results.some(({ findings }) => findings.some((finding) => fails(finding, failOn))) ? 1 : 0;
}

export function titleOf({ kind, namespace, name }: Result): string {
  return `${kind} ${namespace}/${name}`;
}

/** `file:line`, with as much as is known. */
export function placeOf(file?: string, line?: number): string {
  return [file === STANDARD_INPUT ? '(standard input)' : file, line].filter((part) => part !== undefined).join(':');
}

export function errorLine({ file, line, message }: InputError): string {
  return file === undefined ? message : `${placeOf(file, line)}: ${message}`;
}

/** A finding in full, for the formats that show each on its own. */
export function detailOf(result: Result, finding: PlacedFinding, contact?: string): string[] {
  const { path, message, fix, waived, action } = finding;
  return [
    [titleOf(result), path, message].filter(Boolean).join(': '),
    `Fix: ${fix}`,
    ...(waived ? [`Waived: ${waived.reason}`] : []),
    ...(contact && action === 'deny' ? [`Contact: ${contact.trim()}`] : []),
  ];
}
