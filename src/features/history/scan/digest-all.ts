import { Cache } from '../../../store/cache.ts';
import { findCopies } from '../../../session/transcript/copies.ts';
import type { NamedFile } from '../../../adapters/named-file.ts';
import { type WorkerInput, type WorkerReport, runInPool } from './worker-pool.ts';
import type { Digest } from './digest.ts';
import { digester } from './digester.ts';
import { DigestCache } from './digest-cache.ts';

/** Enough reads under way to fill a slow link. */
const REMOTE_CONCURRENCY = 8;

/** A file and its digest, or why it cannot be read. */
export type Digested = [file: NamedFile, digest: Digest | string];

interface DigestListener {
  /** Each file comes once, with as many others as can be: what follows may take a round trip. */
  onDigested: (batch: readonly Digested[]) => Promise<void>;
  /** Adds to the bytes that have been read, and to those that are to be. */
  addProgress: (done: number, total: number) => void;
}

/** Digests one host's files, reading only those that have changed since the last scan. */
export async function digestAll(
  files: readonly NamedFile[],
  { inventory, digestOptions, script }: Omit<WorkerInput, 'queue'> & { script: string | undefined },
  { onDigested, addProgress }: DigestListener,
): Promise<void> {
  const cache = digestOptions.cacheFolder === undefined ? undefined : new Cache(digestOptions.cacheFolder);
  const [cached, digest] = [cache && new DigestCache(cache, digestOptions.transportId), digester(digestOptions)];
  // These wait until all have been read, since any of them may prove to be a copy of another.
  const maybeCopies: (NamedFile & { reading: Digest })[] = [];

  function sortOut(batch: readonly Digested[]): Promise<void> {
    const final: Digested[] = [];
    for (const [file, reading] of batch) {
      if (typeof reading === 'string' || reading.firstRecord === undefined) final.push([file, reading]);
      else maybeCopies.push({ ...file, reading });
    }
    return onDigested(final);
  }

  function onReport([at, reading]: WorkerReport): Promise<void> {
    const file = files[at]!;
    addProgress(file.transcript.file.size, 0);
    cached?.set(file.transcript.file, reading);
    return sortOut([[file, reading]]);
  }

  async function excludeCopiedPrefixes(): Promise<Digested[]> {
    const settled = new Map<NamedFile, Digest | string>(maybeCopies.map((candidate) => [candidate, candidate.reading]));
    for (const [candidate, copied] of await findCopies(maybeCopies)) {
      const withoutCopy = await digest(candidate, { copied });
      cached?.set(candidate.transcript.file, withoutCopy);
      settled.set(candidate, withoutCopy);
    }
    return [...settled];
  }

  const [known, unread]: [Digested[], number[]] = [[], []];
  for (const [at, file] of files.entries()) {
    const reading = cached?.get(file.transcript.file);
    if (reading) known.push([file, reading]);
    else unread.push(at);
  }
  const bytes = unread.reduce((sum, at) => sum + files[at]!.transcript.file.size, 0);
  const concurrency = digestOptions.transportId === undefined ? 1 : REMOTE_CONCURRENCY;
  addProgress(0, bytes);
  await sortOut(known);
  try {
    await runInPool(
      { files: unread, bytes, concurrency, digestAt: (at) => digest(files[at]!), onReport },
      script === undefined ? undefined : { script, inventory, digestOptions },
    );
    await onDigested(await excludeCopiedPrefixes());
  } finally {
    cached?.save(inventory.homes.flatMap((home) => home.files));
    cache?.prune(digestOptions.now);
  }
}
