import type { Source } from '../../source/source.ts';

/** One length for all, which makes a batch cheap over SSH. It is also the longest argument that Linux allows. */
const MAX_READ_BYTES = 128 * 1024;

/** The text of small files in `/proc`; `undefined` for one that is gone or forbidden. */
export async function readTexts(
  source: Source,
  paths: readonly string[],
  length = MAX_READ_BYTES,
): Promise<(string | undefined)[]> {
  if (paths.length === 0) return [];
  const contents = await source.read(paths.map((path) => ({ path, offset: 0, length })));
  return contents.map((bytes) => (bytes instanceof Error ? undefined : bytes.toString()));
}

/** For each process, what its descriptors point to, by number; `undefined` if that is forbidden. */
export async function descriptors(
  source: Source,
  pids: readonly number[],
): Promise<(Map<string, string> | undefined)[]> {
  if (pids.length === 0) return [];
  const listings = await source.list(pids.map((pid) => `/proc/${pid}/fd`));
  const links = pids.flatMap((pid, index) => listings[index]?.map((fd) => `/proc/${pid}/fd/${fd}`) ?? []);
  const targets = await source.readLinks(links);
  let next = 0;
  return listings.map((fds) => fds && new Map(fds.map((fd) => [fd, targets[next++] ?? ''])));
}
