import { Cache } from '../../../fleet/cache.ts';
import { findCopies } from '../../../fleet/copies.ts';
import type { NamedFile } from '../../../fleet/named-file.ts';
import { type WorkerInput, type WorkerReport, runInPool } from './worker-pool.ts';
import type { Digest } from './digest.ts';
import { digester } from './digester.ts';
import { DigestCache } from './digest-cache.ts';

/** Enough reads under way to fill a slow link. */
const REMOTE_LANES = 8;

/** A file and its digest, or why it cannot be read. */
export type Digested = [file: NamedFile, digest: Digest | string];

interface DigestListener {
  /** Each file comes once, with as many others as can be: what follows may take a round trip. */
  tell: (batch: readonly Digested[]) => Promise<void>;
  /** Adds to the bytes that have been read, and to those that are to be. */
  count: (done: number, total: number) => void;
}

/** Digests one host's files, reading only those that have changed since the last scan. */
export async function digestAll(
  files: readonly NamedFile[],
  { inventory, digestOptions, script }: Omit<WorkerInput, 'queue'> & { script: string | undefined },
  { tell, count }: DigestListener,
): Promise<void> {
  const cache = digestOptions.cacheFolder === undefined ? undefined : new Cache(digestOptions.cacheFolder);
  const [kept, digest] = [cache && new DigestCache(cache, digestOptions.transportId), digester(digestOptions)];
  // These wait until all have been read, since any of them may prove to be a copy of another.
  const relatives: (NamedFile & { reading: Digest })[] = [];

  function take(batch: readonly Digested[]): Promise<void> {
    const loners: Digested[] = [];
    for (const [file, reading] of batch) {
      if (typeof reading === 'string' || reading.firstRecord === undefined) loners.push([file, reading]);
      else relatives.push({ ...file, reading });
    }
    return tell(loners);
  }

  function onReport([at, reading]: WorkerReport): Promise<void> {
    const file = files[at]!;
    count(file.transcript.file.size, 0);
    kept?.keep(file.transcript.file, reading);
    return take([[file, reading]]);
  }

  async function discountCopies(): Promise<Digested[]> {
    const settled = new Map<NamedFile, Digest | string>(relatives.map((relative) => [relative, relative.reading]));
    for (const [relative, copied] of await findCopies(relatives)) {
      const discounted = await digest(relative, { copied });
      kept?.keep(relative.transcript.file, discounted);
      settled.set(relative, discounted);
    }
    return [...settled];
  }

  const [known, unread]: [Digested[], number[]] = [[], []];
  for (const [at, file] of files.entries()) {
    const reading = kept?.get(file.transcript.file);
    if (reading) known.push([file, reading]);
    else unread.push(at);
  }
  const bytes = unread.reduce((sum, at) => sum + files[at]!.transcript.file.size, 0);
  const lanes = digestOptions.transportId === undefined ? 1 : REMOTE_LANES;
  count(0, bytes);
  await take(known);
  try {
    await runInPool(
      { files: unread, bytes, lanes, digestAt: (at) => digest(files[at]!), onReport },
      script === undefined ? undefined : { script, inventory, digestOptions },
    );
    await tell(await discountCopies());
  } finally {
    kept?.save(inventory.homes.flatMap((home) => home.files));
    cache?.prune(digestOptions.now);
  }
}
