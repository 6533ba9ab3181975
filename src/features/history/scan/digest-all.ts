import { Cache } from '../../../store/cache.ts';
import { findCopies } from '../../../session/transcript/copies.ts';
import type { OpenTranscript } from '../../../adapters/named-file.ts';
import { type WorkerInput, type WorkerReport, runInPool } from './worker-pool.ts';
import type { Digest } from './digest.ts';
import { digester } from './digester.ts';
import { DigestCache } from './digest-cache.ts';
import { keyOf } from './files.ts';

/** Enough reads under way to fill a slow link. */
const REMOTE_CONCURRENCY = 8;

/** A file and its digest, or why it cannot be read. */
export type Digested = [file: OpenTranscript, digest: Digest | string];

interface DigestListener {
  /** Each file comes once, with as many others as can be: what follows may take a round trip. */
  onDigested: (batch: readonly Digested[]) => Promise<void>;
  /** Adds to the bytes that have been read, and to those that are to be. */
  addProgress: (done: number, total: number) => void;
}

/** Digests one host's files, reading only those that have changed since the last scan. */
export async function digestAll(
  files: readonly OpenTranscript[],
  { inventory, digestOptions, script }: Omit<WorkerInput, 'queue' | 'keys'> & { script: string | undefined },
  { onDigested, addProgress }: DigestListener,
): Promise<void> {
  const cache = digestOptions.cacheFolder === undefined ? undefined : new Cache(digestOptions.cacheFolder);
  const [cached, digest] = [cache && new DigestCache(cache, digestOptions.transportId), digester(digestOptions)];
  // These wait until all have been read, since any of them may prove to be a copy of another.
  const maybeCopies: (OpenTranscript & { folded: Digest })[] = [];

  function sortOut(batch: readonly Digested[]): Promise<void> {
    const final: Digested[] = [];
    for (const [file, folded] of batch) {
      if (typeof folded === 'string' || folded.firstRecord === undefined) final.push([file, folded]);
      else maybeCopies.push({ ...file, folded });
    }
    return onDigested(final);
  }

  function onReport([at, folded]: WorkerReport): Promise<void> {
    const file = files[at]!;
    addProgress(file.transcript.file.size, 0);
    cached?.set(file.transcript, folded);
    return sortOut([[file, folded]]);
  }

  async function excludeCopiedPrefixes(): Promise<Digested[]> {
    const settled = new Map<OpenTranscript, Digest | string>(
      maybeCopies.map((candidate) => [candidate, candidate.folded]),
    );
    for (const [candidate, copied] of await findCopies(maybeCopies)) {
      const withoutCopy = await digest(candidate, { copied });
      cached?.set(candidate.transcript, withoutCopy);
      settled.set(candidate, withoutCopy);
    }
    return [...settled];
  }

  const [known, unread]: [Digested[], number[]] = [[], []];
  for (const [at, file] of files.entries()) {
    const folded = cached?.get(file.transcript);
    if (folded) known.push([file, folded]);
    else unread.push(at);
  }
  const bytes = unread.reduce((sum, at) => sum + files[at]!.transcript.file.size, 0);
  const concurrency = digestOptions.transportId === undefined ? 1 : REMOTE_CONCURRENCY;
  addProgress(0, bytes);
  await sortOut(known);
  try {
    await runInPool(
      { files: unread, bytes, concurrency, digestAt: (at) => digest(files[at]!), onReport },
      script === undefined ? undefined : { script, inventory, digestOptions, keys: files.map(keyOf) },
    );
    await onDigested(await excludeCopiedPrefixes());
  } finally {
    cached?.save(
      [...new Set(files.map(({ context }) => context.store))].flatMap((store) => [...store.transcripts.values()]),
    );
    cache?.prune(digestOptions.now);
  }
}
