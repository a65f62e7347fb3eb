/** A Markdown table whose columns also line up as plain text. The first row is the heading. */
export function markdownTable(rows) {
  const cells = rows.map((row) => row.map(String));
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [cells[0], widths.map((width) => '-'.repeat(width)), ...cells.slice(1)].map(line).join('\n');
}
