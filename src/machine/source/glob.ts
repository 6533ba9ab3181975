import type { Source } from './source.ts';

/** The folders below `base` that match a relative pattern, in which a name may end in `*`. */
export async function findFolders(source: Source, base: string, pattern: string): Promise<string[]> {
  let paths = [base];
  for (const part of pattern.split('/')) {
    const listings = part.endsWith('*') ? await source.list(paths) : undefined;
    const namesIn = (index: number): string[] =>
      listings ? (listings[index] ?? []).filter((name) => name.startsWith(part.slice(0, -1))) : [part];
    paths = paths.flatMap((path, index) => namesIn(index).map((name) => `${path}/${name}`));
  }
  const listings = await source.list(paths);
  return paths.filter((_, index) => listings[index]).sort();
}
