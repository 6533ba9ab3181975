import { applyForAudit } from '../../../session/fold.ts';
import { Unreadable } from '../../../store/faults.ts';
import { Cache } from '../../../store/cache.ts';
import { Checkpoints } from '../../../session/transcript/checkpoints.ts';
import type { NamedFile } from '../../../adapters/named-file.ts';
import { readWhole, withCopied } from '../../../session/transcript/folded.ts';
import type { Copied } from '../../../session/transcript/events.ts';
import { type Digest, digestOf } from './digest.ts';

/** A smaller file that has been left alone for longer gets no checkpoint: it will hardly grow, and is soon read again. */
const WORTH_A_CHECKPOINT = { bytes: 2 ** 20, ageMs: 7 * 86_400_000 };

/** Plain data, so that each thread can make the same digester. */
export interface DigestOptions {
  cacheFolder: string | undefined;
  transportId: string | undefined;
  /** On the host's clock. */
  now: number;
}

/** Resolves to the digest of one whole transcript, or to why it cannot be read. */
type Digester = (file: NamedFile, change?: { copied: Copied | undefined }) => Promise<Digest | string>;

export function digester({ cacheFolder, transportId = '', now }: DigestOptions): Digester {
  // A scan folds less than the dashboard does, so its checkpoints are kept apart.
  const scanCheckpoints =
    cacheFolder === undefined ? undefined : new Checkpoints(new Cache(cacheFolder), `scan of ${transportId}`);
  return async ({ transcript, library: whole }, change) => {
    const library = { ...whole, apply: applyForAudit };
    const { size, modifiedAt } = transcript.file;
    const isWorthIt = size >= WORTH_A_CHECKPOINT.bytes || now - modifiedAt <= WORTH_A_CHECKPOINT.ageMs;
    const checkpoints = isWorthIt ? scanCheckpoints : undefined;
    try {
      const earlier = checkpoints?.load(transcript.file);
      const start = change === undefined ? earlier : await withCopied(library, transcript, earlier, change.copied);
      const reading = await readWhole(library, transcript, start);
      checkpoints?.save(reading);
      return digestOf(reading);
    } catch (error) {
      if (error instanceof Unreadable) return error.message;
      throw error;
    }
  };
}
