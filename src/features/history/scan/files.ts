// Which files a scan reads.
import type { Adapter } from '../../../adapters/adapter.ts';
import type { HomeSpec } from '../../../fleet/options.ts';
import type { FileInfo, Source } from '../../../machine/source/source.ts';
import { openHome } from '../../../session/transcript/folded.ts';
import { type Moved, pathInHome } from '../../../store/moved.ts';
import { type SessionStore, Unreadable } from '../../../store/store.ts';
import { type OpenTranscript, openNamedFile } from '../../../adapters/named-file.ts';

/** The files of a host's agent homes: plain data, from which each thread makes the same list. */
export interface Inventory {
  homes: { vendor: string; path: string; moved?: Moved; files: FileInfo[] }[];
  from: number;
  readSize: number;
  isRemote?: boolean;
}

export async function listHome(
  source: Source,
  { adapter, path, moved }: HomeSpec,
  onProblem: (path: string, problem: string) => void,
): Promise<Inventory['homes'][number]> {
  const listings = await source.walk(
    adapter.folders.map((folder) => pathInHome({ home: path, moved }, folder)),
    onProblem,
  );
  return { vendor: adapter.vendor, path, moved, files: listings.flatMap((files = []) => files) };
}

/** The largest first, so that no thread is left alone with a long one at the end. */
export async function filesIn(
  { homes, from, readSize, isRemote }: Inventory,
  source: Source,
  adapters: readonly Adapter[],
  onProblem?: (path: string, problem: string) => void,
): Promise<OpenTranscript[]> {
  const found: OpenTranscript[] = [];
  for (const { vendor, path, moved, files } of homes) {
    const reader = adapters.find((adapter) => adapter.vendor === vendor);
    if (!reader) continue;
    const context = openHome(reader, { home: path, moved, source, readSize, isRemote });
    await context.store.update(files.map((file) => ({ path: file.path, file })));
    if (context.store.warning) onProblem?.(path, context.store.warning);
    for (const transcript of context.store.transcripts.values())
      if (transcript.file.modifiedAt >= from) found.push({ vendor, context, transcript });
  }
  return withoutCopies(found.sort((a, b) => b.transcript.file.size - a.transcript.file.size));
}

/** Two homes or hosts may share history by a link, a mount or a copy. The first that is `seen` stands for its session. */
function withoutCopies(files: readonly OpenTranscript[], seen = new Set<string>()): OpenTranscript[] {
  return files.filter(({ vendor, transcript: { id, revision = '' } }) => {
    // A database's ids may be only a date and a count, so there the revision must agree too.
    const key = `${vendor} ${id} ${revision}`;
    return !seen.has(key) && seen.add(key);
  });
}

export function keyOf({ transcript: { id, file } }: OpenTranscript): string {
  return `${id} ${file.path}`;
}

export async function filesAt(
  paths: readonly string[],
  source: Source,
  adapters: readonly Adapter[],
  onProblem: (path: string, problem: string) => void,
): Promise<OpenTranscript[]> {
  const [stats, listings] = await Promise.all([source.stat(paths), source.walk(paths, onProblem)]);
  const found = new Map<string, OpenTranscript>();
  const homes = new Map<string, SessionStore>();

  async function add(file: FileInfo, isNamed: boolean): Promise<void> {
    try {
      const opened = await openNamedFile(source, file, adapters, homes);
      if (!opened) return isNamed ? onProblem(file.path, 'not a transcript of any known agent') : undefined;
      // Of a session's copies, the one that would stand for it in its home. A loose file has only its path to go by.
      const { id, rank } = opened.transcript;
      const key = rank === undefined ? file.path : `${opened.vendor}:${id}`;
      if ((rank ?? '') >= (found.get(key)?.transcript.rank ?? '')) found.set(key, opened);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      onProblem(file.path, error.message);
    }
  }

  for (const [at, path] of paths.entries()) {
    const [file, listing] = [stats[at], listings[at]];
    if (file) await add(file, true);
    else if (!listing) onProblem(path, 'no such file or folder');
    else for (const inside of listing) if (/\.jsonl?(\.zst)?$/i.test(inside.path)) await add(inside, false);
  }
  return [...found.values()];
}

/**
 * A container may have this machine's files mounted. The returned function takes each such host's listing, and leaves out
 * the sessions of those that it was given earlier, whichever host answers first.
 */
export function sharedFiles(): <Listing extends { files: OpenTranscript[] }>(
  listing: Promise<Listing>,
) => Promise<Listing> {
  const seen = new Set<string>();
  let earlier: Promise<unknown> = Promise.resolve();
  return (listing) => {
    const own = Promise.all([listing, earlier]).then(([listed]) => ({
      ...listed,
      files: withoutCopies(listed.files, seen),
    }));
    earlier = Promise.allSettled([own, earlier]);
    return own;
  };
}
