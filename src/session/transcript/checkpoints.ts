import type { Cache } from '../../store/cache.ts';
import { asObject } from '../../store/json.ts';
import type { Transcript } from '../../store/store.ts';
import { TranscriptCache } from '../../store/transcript-cache.ts';
import { pricesFingerprint } from '../pricing/prices.ts';
import { HOTSPOTS_IN_A_ROW } from '../reads/hotspots.ts';
import { emptyLedger } from '../reads/ledger.ts';
import type { FoldedTranscript } from './folded.ts';

/** Folded transcripts, kept between runs, in a file each. */
export class Checkpoints {
  readonly #cache: Cache;
  readonly #namespace: string;

  /** `namespace` keeps apart the checkpoints of one path: each host's, say. */
  constructor(cache: Cache, namespace: string) {
    this.#cache = cache;
    // A folded session holds dollars.
    this.#namespace = `${namespace}\n${pricesFingerprint()}`;
  }

  load(transcript: Transcript): FoldedTranscript | undefined {
    const bytes = this.#cache.read(this.#keyOf(transcript));
    return bytes && (JSON.parse(bytes.toString()) as FoldedTranscript);
  }

  save(transcript: Transcript, folded: FoldedTranscript): void {
    // The missing base may turn up, with no change to this transcript.
    if (!folded.lacksBase) this.#cache.write(this.#keyOf(transcript), JSON.stringify(folded));
  }

  /** One file for the folds of many sessions, each `withoutDetail`. `name` says which sessions. */
  rowCache(name: string): TranscriptCache<FoldedTranscript> {
    return new TranscriptCache(this.#cache, `${this.#namespace}\n${name}\nrows`);
  }

  #keyOf({ id, file }: Transcript): string {
    return `${this.#namespace}\n${id}\n${file.path}`;
  }
}

/** Only what a row needs, which is far less. The result must not be folded into, or saved as a checkpoint. */
export function withoutDetail(folded: FoldedTranscript): FoldedTranscript {
  const { session } = folded;
  const { reads, progress } = session;
  const files = reads.files.slice(0, HOTSPOTS_IN_A_ROW).map((file) => ({ ...file, slices: [] }));
  return {
    ...folded,
    cursor: undefined,
    // These are where adapters note the records and requests that they have read, so as to count each once.
    state: { ...asObject(folded.state), seen: undefined, counted: undefined },
    session: {
      ...session,
      timeline: session.timeline.slice(-1).map((entry) => ({ ...entry, text: '' })),
      changedFiles: {},
      milestones: undefined,
      reads: { ...emptyLedger(), files },
      progress: { ...progress, attempts: progress.attempts.filter(({ repeats }) => repeats > 0) },
    },
  };
}
