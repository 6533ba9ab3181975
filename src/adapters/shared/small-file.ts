import { setTimeout as sleep } from 'node:timers/promises';
import type { Source } from '../../machine/source/source.ts';

const SMALL = 64 * 1024;
const REWRITE_MS = 100;

/** The text of a file beside a transcript, for `open`; `undefined` if it cannot be read. */
export async function readSmallFile(source: Source, path: string): Promise<string | undefined> {
  const read = (): ReturnType<Source['read']> => source.read([{ path, offset: 0, length: SMALL }]);
  let [bytes] = await read();
  // An agent empties such a file for an instant as it rewrites it, and what `open` finds is kept for good.
  if (bytes instanceof Buffer && bytes.length === 0) [bytes] = await sleep(REWRITE_MS).then(read);
  return bytes === undefined || bytes instanceof Error ? undefined : new TextDecoder().decode(bytes);
}
