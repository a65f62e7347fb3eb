import picocolors from 'picocolors';
import { printable } from '../util/printable.js';
import { placeOf, titleOf, type Report, type Result } from './report.js';
import { caveatsOf, totalsOf } from './summary.js';

type Colours = ReturnType<typeof picocolors.createColors>;

const INDENT = ' '.repeat(9);

function linesOf(result: Result, contact: string | undefined, { bold, dim, red, yellow, cyan }: Colours): string[] {
  const paint = { deny: red, warn: yellow, audit: cyan };
  const lines = [bold(printable(`${titleOf(result)}${result.allowed ? '' : ' is denied'}`))];
  for (const { action, line, path, message, rule, fix, waived } of result.findings) {
    const place = [placeOf(result.file, line), path].filter(Boolean).join(': ');
    lines.push(
      `  ${paint[action]((waived ? 'waived' : action).padEnd(6))} ${printable(place)}`,
      `${INDENT}${printable(message)} ${dim(`[${rule}]`)}`,
      `${INDENT}${printable(waived ? `Reason: ${waived.reason}` : `Fix: ${fix}`)}`,
    );
  }
  const denial = result.findings.find(({ action }) => action === 'deny');
  if (denial) lines.push(dim(`  More, and how to waive it: kbguard explain ${denial.rule}`));
  if (denial && contact) lines.push(`  Contact: ${printable(contact.trim())}`);
  return [...lines, ''];
}

export function textReport(report: Report, colour = false): string {
  const colours = picocolors.createColors(colour);
  const flagged = report.results.filter(({ findings }) => findings.length > 0);
  return [
    ...flagged.flatMap((result) => linesOf(result, report.contact, colours)),
    ...caveatsOf(report).map((line) => colours.dim(printable(line))),
    colours.bold(totalsOf(report)),
  ].join('\n');
}
