import { version } from '../util/package-files.js';
import { printable } from '../util/printable.js';
import { toJson } from './json.js';
import { detailOf, titleOf, type PlacedFinding, type Report, type Result } from './report.js';
import { repositoryPath } from './repository-path.js';
import { ruleDoc } from './rule-docs.js';
import { caveatsOf } from './summary.js';

const LEVELS = { deny: 'error', warn: 'warning', audit: 'note' };
const LONGEST_DESCRIPTION = 1024;

/** In a SARIF message, `[text](target)` is a link and `{0}` a placeholder. */
function messageOf(lines: string[]): { text: string } {
  const plain = (line: string) =>
    printable(line)
      .replaceAll('](', '] (')
      .replace(/\{\d+\}/g, '{$&}');
  return { text: lines.map(plain).join('\n') };
}

function descriptorOf(id: string): object {
  const { summary = id, prose = summary, markdown = prose } = ruleDoc(id) ?? {};
  return {
    id,
    shortDescription: { text: summary.slice(0, LONGEST_DESCRIPTION) },
    fullDescription: { text: prose.slice(0, LONGEST_DESCRIPTION) },
    help: { text: prose, markdown },
  };
}

function physicalLocation(path: string, { line = 1, columns }: Pick<PlacedFinding, 'line' | 'columns'>): object {
  const [startColumn, endColumn] = columns?.() ?? [];
  const uri = path.split('/').map(encodeURIComponent).join('/');
  return { artifactLocation: { uri }, region: { startLine: line, startColumn, endLine: line, endColumn } };
}

function resultOf(result: Result, finding: PlacedFinding, ruleIndex: number, contact?: string): object {
  // Code scanning wants a file for every result, so an object that has none is named like one.
  const path = repositoryPath(result.file) ?? (result.file ? 'stdin' : `${result.namespace}/${result.name}`);
  const logicalLocations = [{ fullyQualifiedName: titleOf(result), kind: 'resource' }];
  return {
    ruleId: finding.rule,
    ruleIndex,
    level: LEVELS[finding.action],
    message: messageOf(detailOf(result, finding, contact)),
    locations: [{ physicalLocation: physicalLocation(path, finding), logicalLocations }],
    suppressions: finding.waived && [{ kind: 'external', justification: finding.waived.reason }],
  };
}

export function sarifReport(report: Report): string {
  const ids = [...new Set(report.results.flatMap(({ findings }) => findings.map(({ rule }) => rule)))];
  const errors = report.errors.map(({ message, file, line }) => {
    const path = repositoryPath(file);
    const locations = path ? [{ physicalLocation: physicalLocation(path, { line }) }] : undefined;
    return { level: 'error', message: messageOf([message]), locations };
  });
  const notes = caveatsOf(report).map((line) => ({ level: 'note', message: messageOf([line]) }));
  const run = {
    tool: { driver: { name: 'kbguard', version: version(), rules: ids.map(descriptorOf) } },
    invocations: [{ executionSuccessful: errors.length === 0, toolExecutionNotifications: [...errors, ...notes] }],
    results: report.results.flatMap((result) =>
      result.findings.map((finding) => resultOf(result, finding, ids.indexOf(finding.rule), report.contact)),
    ),
  };
  return toJson({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] });
}
