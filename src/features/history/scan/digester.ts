import { applyForAudit } from '../../../session/fold.ts';
import { Unreadable } from '../../../store/store.ts';
import { Cache } from '../../../store/cache.ts';
import { Checkpoints } from '../../../session/transcript/checkpoints.ts';
import type { OpenTranscript } from '../../../adapters/named-file.ts';
import { foldWhole, foldWithoutCopied } from '../../../session/transcript/folded.ts';
import type { CopiedPrefix } from '../../../session/transcript/events.ts';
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
type Digester = (file: OpenTranscript, change?: { copied: CopiedPrefix | undefined }) => Promise<Digest | string>;

export function digester({ cacheFolder, transportId = '', now }: DigestOptions): Digester {
  // A scan folds less than the dashboard does, so its checkpoints are kept apart.
  const scanCheckpoints =
    cacheFolder === undefined ? undefined : new Checkpoints(new Cache(cacheFolder), `scan of ${transportId}`);
  return async ({ transcript, context: whole }, change) => {
    const context = { ...whole, apply: applyForAudit };
    const { size, modifiedAt } = transcript.file;
    const isWorthIt = size >= WORTH_A_CHECKPOINT.bytes || now - modifiedAt <= WORTH_A_CHECKPOINT.ageMs;
    const checkpoints = isWorthIt ? scanCheckpoints : undefined;
    try {
      const earlier = checkpoints?.load(transcript);
      const folded = await (change
        ? foldWithoutCopied(context, transcript, earlier, change.copied)
        : foldWhole(context, transcript, earlier));
      checkpoints?.save(transcript, folded);
      return digestOf(folded);
    } catch (error) {
      if (error instanceof Unreadable) return error.message;
      throw error;
    }
  };
}
