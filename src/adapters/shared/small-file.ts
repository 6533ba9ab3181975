import type { Source } from '../../machine/source/source.ts';

const SMALL = 64 * 1024;

/** The text of a file beside a transcript, for `open`; `undefined` if it cannot be read. */
export async function readSmallFile(source: Source, path: string): Promise<string | undefined> {
  const [bytes] = await source.read([{ path, offset: 0, length: SMALL }]);
  return bytes === undefined || bytes instanceof Error ? undefined : new TextDecoder().decode(bytes);
}
