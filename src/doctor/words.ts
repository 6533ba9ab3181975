export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** How often each name comes, the commonest first. */
export function tally(entries: readonly (readonly [name: string, count: number])[]): [string, number][] {
  const counts = new Map<string, number>();
  for (const [name, count] of entries) counts.set(name, (counts.get(name) ?? 0) + count);
  return [...counts].sort(([a, first], [b, second]) => second - first || a.localeCompare(b));
}

/** A record's kind and an agent's version come from the transcript, so only what looks like a name is repeated. */
export function asName(text: string): string {
  return /^[\w.:/+-]{1,60}$/.test(text) ? text : '(unnamed)';
}

/** The user's name stays out of the report where it can. */
export function withTilde(text: string, home: string | undefined): string {
  return home && home !== '/' ? text.replaceAll(`${home}/`, '~/') : text;
}
