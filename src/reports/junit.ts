import { printable } from '../util/printable.js';
import { detailOf, errorLine, fails, placeOf, titleOf, type Report, type Result } from './report.js';
import { repositoryPath } from './repository-path.js';
import { caveatsOf, totalsOf } from './summary.js';

interface Case {
  name: string;
  file?: string;
  line?: number;
  /** A case that passes can only have output, since JUnit has no warnings. */
  child?: { tag: 'failure' | 'error' | 'skipped' | 'system-out'; lines: string[] };
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const escape = (text: string) => printable(text).replace(/[&<>"]/g, (character) => ENTITIES[character] ?? '');

function attributes(values: Record<string, string | number | undefined>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return given.map(([name, value]) => ` ${name}="${escape(String(value))}"`).join('');
}

function casesOf(result: Result, { failOn, contact }: Report): Case[] {
  const { file, findings, skipped } = result;
  const title = titleOf(result);
  const cases = findings.map((finding): Case => {
    const { rule, action, line } = finding;
    const lines = [...detailOf(result, finding, contact), `${action} [${rule}] ${placeOf(file, line)}`.trim()];
    const tag = fails(finding, failOn) ? 'failure' : 'system-out';
    return { name: `${title}: ${rule}`, file, line, child: { tag, lines } };
  });
  if (findings.length === 0) cases.push({ name: title, file });
  if (skipped.length > 0) {
    const lines = skipped.map(({ rule, reason }) => `${rule}: ${reason}`);
    cases.push({ name: `${title}: skipped checks`, file, child: { tag: 'skipped', lines } });
  }
  return cases;
}

function element({ name, file, line, child }: Case): string {
  const path = repositoryPath(file);
  const start = `    <testcase${attributes({ classname: path ?? 'kbguard', name, file: path, line, time: 0 })}`;
  if (!child) return `${start}/>`;
  const { tag, lines } = child;
  const message = attributes({ message: tag === 'system-out' ? undefined : lines[0] });
  return `${start}>\n      <${tag}${message}>${lines.map(escape).join('\n')}</${tag}>\n    </testcase>`;
}

/** GitLab keeps only the first case of each name. */
function withUniqueNames(cases: Case[]): Case[] {
  const uses = new Map<string, number>();
  return cases.map((testCase) => {
    const count = (uses.get(testCase.name) ?? 0) + 1;
    uses.set(testCase.name, count);
    return count === 1 ? testCase : { ...testCase, name: `${testCase.name} (${count})` };
  });
}

export function junitReport(report: Report): string {
  const errors = report.errors.map((error): Case => {
    const { file, line } = error;
    return { name: placeOf(file, line) || 'input', file, line, child: { tag: 'error', lines: [errorLine(error)] } };
  });
  const cases = withUniqueNames([...errors, ...report.results.flatMap((result) => casesOf(result, report))]);
  const count = (tag: string) => cases.filter(({ child }) => child?.tag === tag).length;
  const totals = { name: 'kbguard', tests: cases.length, failures: count('failure'), errors: count('error') };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(totals)}>`,
    `  <testsuite${attributes({ ...totals, skipped: count('skipped') })}>`,
    ...cases.map(element),
    `    <system-out>${[...caveatsOf(report), totalsOf(report)].map(escape).join('\n')}</system-out>`,
    '  </testsuite>',
    '</testsuites>',
  ].join('\n');
}
