import type { FileInfo } from '../../machine/source/source.ts';
import type { HostCache } from '../store.ts';

/**
 * What `query` found in an earlier run, if the database's `files` have not changed since. A status bar runs fleetwatch
 * every few seconds, and this spares it loading the engine. The answer must be plain JSON data, and hold no secret.
 */
export async function remembered<Value>(
  cache: HostCache | undefined,
  path: string,
  files: readonly (FileInfo | undefined)[],
  query: () => Promise<Value>,
): Promise<Value> {
  const key = `database\n${path}`;
  const stamp = `${files.map((file) => file && `${file.inode} ${file.size} ${file.modifiedAt}`).join()}\n`;
  const saved = cache?.read(key)?.toString();
  if (saved?.startsWith(stamp)) return JSON.parse(saved.slice(stamp.length)) as Value;
  const value = await query();
  cache?.write(key, stamp + JSON.stringify(value));
  return value;
}
