import picocolors from 'picocolors';
import { printable } from '../../util/printable.js';
import { placeOf } from '../report.js';
import {
  changeLine,
  effectOf,
  HEADINGS,
  NO_CHANGES,
  rowsOf,
  servicesOf,
  summaryOf,
  totalsOf,
  type PlanResult,
} from './wording.js';

type Colours = ReturnType<typeof picocolors.createColors>;

function aligned(rows: string[][]): string[] {
  const widths = HEADINGS.map((_, i) => rows.reduce((widest, row) => Math.max(widest, row[i]?.length ?? 0), 0));
  return rows.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widths[i] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

function linesOf(result: PlanResult, { bold, dim, green, red, yellow }: Colours): string[] {
  const { file, kind, namespace, name, plan, changes, notes } = result;
  const marks = { add: green('+'), remove: red('-'), change: yellow('~') };
  const headings = HEADINGS.map((heading) => heading.toUpperCase());
  const [head = '', ...rows] = aligned([headings, ...rowsOf(plan).map((row) => row.map(printable))]);
  const changed = changes?.map((change) => `${marks[change.action]} ${printable(changeLine(change))}`);
  const body = [
    ...(changed ? [...(changed.length > 0 ? changed : [NO_CHANGES]), ''] : []),
    dim(head),
    ...rows,
    '',
    `Services: ${printable(servicesOf(plan))}`,
    bold(`Total:    ${totalsOf(result)}`),
    ...notes.map((note) => dim(printable(note))),
  ];
  const title = `${kind} ${namespace}/${name} (${placeOf(file)}) ${effectOf(result)}`;
  return [bold(printable(title)), '', ...body.map((line) => line && `  ${line}`), ''];
}

export function planAsText(results: PlanResult[], colour = false): string {
  const colours = picocolors.createColors(colour);
  return [...results.flatMap((result) => linesOf(result, colours)), colours.dim(summaryOf(results))].join('\n');
}
