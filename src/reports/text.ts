import picocolors from 'picocolors';
import { STANDARD_INPUT } from '../documents/text.js';
import { counted } from '../util/phrases.js';
import { printable } from '../util/printable.js';
import { againstLine, locationOf, placeOf, titleOf } from './report.js';
import type { Fixes, PlacedFinding, Report, Result } from './report.js';
import { caveatsOf, changeLine, totalsOf } from './summary.js';

type Colours = ReturnType<typeof picocolors.createColors>;

const INDENT = ' '.repeat(9);

/** Why `--fix` left a finding that has an evident answer. */
function whyLeft({ replacements }: PlacedFinding): string | undefined {
  const outcome = replacements?.();
  if (!outcome) return undefined;
  return `Not fixed, because ${Array.isArray(outcome) ? 'the edit alone would not make the file sound' : outcome.because}.`;
}

function linesOf(result: Result, { contact, fixes }: Report, { bold, dim, red, yellow, cyan }: Colours): string[] {
  const paint = { deny: red, warn: yellow, audit: cyan };
  const lines = [bold(printable(`${titleOf(result)}${result.allowed ? '' : ' is denied'}`))];
  for (const finding of result.findings) {
    const { action, path, message, rule, fix, waived } = finding;
    const { file, line } = locationOf(result, finding);
    const place = [placeOf(file, line), path].filter(Boolean).join(': ');
    const left = fixes && whyLeft(finding);
    lines.push(
      `  ${paint[action]((waived ? 'waived' : action).padEnd(6))} ${printable(place)}`,
      `${INDENT}${printable(message)} ${dim(`[${rule}]`)}`,
      `${INDENT}${printable(waived ? `Reason: ${waived.reason}` : `Fix: ${fix}`)}`,
      ...(left ? [`${INDENT}${left}`] : []),
    );
  }
  const against = againstLine(result);
  if (against) lines.push(dim(`  ${printable(against)}`));
  const denial = result.findings.find(({ action }) => action === 'deny');
  const waiver = result.findings.some(({ action, unwaivable }) => action === 'deny' && unwaivable)
    ? ''
    : ', and how to waive it';
  if (denial) lines.push(dim(`  More${waiver}: kbguard explain ${denial.rule}`));
  if (denial && contact) lines.push(`  Contact: ${printable(contact.trim())}`);
  return [...lines, ''];
}

/** Tabs and line ends stay, so that the diff still applies. */
const printableDiff = (diff: string) => diff.replace(/[^\t\r\n]+|\r(?!\n)/g, printable);

function changeLines({ changes, diff }: Fixes, { green, dim }: Colours): string[] {
  const verb = green(diff === undefined ? 'Fixed' : 'Would fix');
  const lines = changes.map((change) => `${verb} ${printable(changeLine(change))} ${dim(`[${change.rule}]`)}`);
  return changes.length === 0 ? [] : [...(diff ? [printableDiff(diff)] : []), ...lines, ''];
}

function fixableLines({ results, fixes }: Report): string[] {
  const inFiles = fixes ? [] : results.filter(({ file }) => file !== STANDARD_INPUT);
  const count = inFiles
    .flatMap(({ findings }) => findings)
    .filter((each) => Array.isArray(each.replacements?.())).length;
  return count > 0
    ? [`${counted(count, 'finding has', 'findings have')} an evident fix: see --diff, and apply it with --fix.`]
    : [];
}

export function textReport(report: Report, colour = false): string {
  const colours = picocolors.createColors(colour);
  const flagged = report.results.filter(({ findings }) => findings.length > 0);
  return [
    ...(report.fixes ? changeLines(report.fixes, colours) : []),
    ...flagged.flatMap((result) => linesOf(result, report, colours)),
    ...[...fixableLines(report), ...caveatsOf(report)].map((line) => colours.dim(printable(line))),
    colours.bold(totalsOf(report)),
  ].join('\n');
}
