/** The objects in a JSON array that a terminal's own command printed; none if it printed anything else. */
export function parseList<Item>(output: string | undefined): Item[] {
  try {
    return (JSON.parse(output ?? '') as unknown[]).filter(
      (item) => typeof item === 'object' && item !== null,
    ) as Item[];
  } catch {
    return [];
  }
}
