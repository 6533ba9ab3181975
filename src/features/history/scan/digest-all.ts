import type { OpenTranscript } from '../../../adapters/named-file.ts';
import { pricesFingerprint } from '../../../session/pricing/prices.ts';
import { findCopies } from '../../../session/transcript/copies.ts';
import { Cache } from '../../../store/cache.ts';
import { TranscriptCache } from '../../../store/transcript-cache.ts';
import { grepOnHost } from '../search/digest.ts';
import type { Digest } from './digest.ts';
import { keyOf } from './files.ts';
import { digesterFor, type DigestOutcome } from './jobs.ts';
import type { Report } from './queue.ts';
import { type PoolControl, runInPool, type WorkerInput } from './worker-pool.ts';

/** Enough reads under way to fill a slow link. */
const REMOTE_CONCURRENCY = 8;

export type Digested = [file: OpenTranscript, outcome: DigestOutcome];

interface DigestListener extends PoolControl {
  /** Each file comes at most once, with as many others as can be: what follows may take a round trip. */
  onDigested: (batch: readonly Digested[]) => Promise<void>;
  /** Adds to the bytes that have been read, and to those that are to be. */
  addProgress: (done: number, total: number) => void;
}

const sizeOf = ({ transcript }: OpenTranscript): number => transcript.file.size;

/** Digests one host's files, reading only those that have changed since the last scan. */
export async function digestAll(
  files: readonly OpenTranscript[],
  {
    inventory,
    digestOptions,
    script,
  }: Pick<WorkerInput, 'inventory' | 'digestOptions'> & { script: string | undefined },
  { onDigested, addProgress, ...control }: DigestListener,
): Promise<void> {
  const { job, cacheFolder, transportId } = digestOptions;
  // A search's digests hold transcript text, and serve only the same words.
  const cache = cacheFolder === undefined || job.kind === 'search' ? undefined : new Cache(cacheFolder);
  const cached =
    cache && new TranscriptCache<Digest>(cache, `${transportId ?? ''}\n${pricesFingerprint()}\n${job.kind} digests`);
  const digest = digesterFor(digestOptions);
  // These wait until all have been read, since any of them may prove to be a copy of another.
  const maybeCopies: (OpenTranscript & { folded: Digest })[] = [];

  function remember({ transcript }: OpenTranscript, outcome: DigestOutcome): void {
    // An unreadable file may become readable, and a missing past turn up, with no change to the transcript.
    if (typeof outcome === 'object' && !outcome.lacksBase) cached?.set(transcript, outcome);
  }

  async function sortOut(batch: readonly Digested[]): Promise<void> {
    const final: Digested[] = [];
    for (const [file, folded] of batch) {
      if (typeof folded === 'object' && folded.firstRecord !== undefined) maybeCopies.push({ ...file, folded });
      else if (folded !== undefined) final.push([file, folded]);
    }
    if (final.length > 0) await onDigested(final);
  }

  async function excludeCopiedPrefixes(): Promise<Digested[]> {
    const settled = new Map<OpenTranscript, DigestOutcome>(maybeCopies.map((file) => [file, file.folded]));
    for (const [file, copied] of await findCopies(maybeCopies)) {
      const withoutCopy = await digest(file, { copied });
      remember(file, withoutCopy);
      settled.set(file, withoutCopy);
    }
    return [...settled];
  }

  const known: Digested[] = [];
  let unread: OpenTranscript[] = [];
  for (const file of files) {
    const folded = cached?.get(file.transcript);
    if (folded) known.push([file, folded]);
    else unread.push(file);
  }
  const bytes = unread.reduce((sum, file) => sum + sizeOf(file), 0);
  addProgress(0, bytes);
  await sortOut(known);

  const filters = files[0]?.context.source.filters;
  if (job.kind === 'search' && filters)
    unread = await grepOnHost(unread, job, filters, (file) => addProgress(sizeOf(file), 0));

  function onReports(reports: readonly Report[]): Promise<void> {
    const batch = reports.map(([at, folded]): Digested => [unread[at]!, folded]);
    for (const [file, folded] of batch) {
      addProgress(sizeOf(file), 0);
      remember(file, folded);
    }
    return sortOut(batch);
  }

  const concurrency = filters ? REMOTE_CONCURRENCY : 1;
  // In the background, results are shown as they come, and must come in the order given.
  const kinds = unread.map(({ vendor }) => (control.inBackground ? '' : vendor));
  try {
    await runInPool(
      { ...control, kinds, bytes, concurrency, digestAt: (at) => digest(unread[at]!), onReports },
      script === undefined ? undefined : { script, inventory, digestOptions, keys: unread.map(keyOf) },
    );
    await onDigested(await excludeCopiedPrefixes());
  } finally {
    const stores = new Set(files.map(({ context }) => context.store));
    cached?.save([...stores].flatMap((store) => [...store.transcripts.values()]));
    cache?.prune(digestOptions.now);
  }
}
