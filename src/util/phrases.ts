/** "1 node", "3 nodes". */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count} ${count === 1 ? singular : plural}`;
}

export function quoted(text: string): string {
  return `"${text}"`;
}

/** "a", "a and b", "a, b, c and 4 more". */
export function listed(items: readonly string[], conjunction: 'and' | 'or' = 'and', most = 6): string {
  const parts = items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return parts.length <= 1 ? parts.join('') : `${parts.slice(0, -1).join(', ')} ${conjunction} ${parts.at(-1)}`;
}
