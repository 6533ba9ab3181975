import type { Cache } from '../../store/cache.ts';
import { asObject } from '../../store/json.ts';
import type { Transcript } from '../../store/store.ts';
import { pricesFingerprint } from '../pricing/prices.ts';
import { HOTSPOTS_IN_A_ROW } from '../reads/hotspots.ts';
import { emptyLedger } from '../reads/ledger.ts';
import { type FoldedTranscript, isCurrent } from './folded.ts';

type Form = 'whole' | 'row';

/** Folded transcripts, kept between runs. Each is saved whole, and again with only what its row needs, which is far less. */
export class Checkpoints {
  readonly #cache: Cache;
  readonly #namespace: string;

  /** `namespace` keeps apart the checkpoints of one path: each host's, say. */
  constructor(cache: Cache, namespace: string) {
    this.#cache = cache;
    // A folded session holds dollars.
    this.#namespace = `${namespace}\n${pricesFingerprint()}`;
  }

  /** With `rowOnly`, one that is current comes without its detail, and must not be folded into or saved. */
  load(transcript: Transcript, rowOnly = false): FoldedTranscript | undefined {
    const row = rowOnly ? this.#read('row', transcript) : undefined;
    return row && isCurrent(row, transcript) ? row : this.#read('whole', transcript);
  }

  save(transcript: Transcript, folded: FoldedTranscript): void {
    this.saveWhole(transcript, folded);
    this.#write('row', transcript, withoutDetail(folded));
  }

  /** For a job that shows no rows. */
  saveWhole(transcript: Transcript, folded: FoldedTranscript): void {
    this.#write('whole', transcript, folded);
  }

  #write(form: Form, transcript: Transcript, folded: FoldedTranscript): void {
    // The missing base may turn up, with no change to this transcript.
    if (!folded.lacksBase) this.#cache.write(this.#keyOf(form, transcript), JSON.stringify(folded));
  }

  #read(form: Form, transcript: Transcript): FoldedTranscript | undefined {
    const bytes = this.#cache.read(this.#keyOf(form, transcript));
    return bytes && (JSON.parse(bytes.toString()) as FoldedTranscript);
  }

  #keyOf(form: Form, { id, file }: Transcript): string {
    return `${this.#namespace}\n${id}\n${file.path}\n${form}`;
  }
}

/** Leaves out the large parts that only a drill-in or more folding needs. */
function withoutDetail(folded: FoldedTranscript): FoldedTranscript {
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
      timeline: session.timeline.slice(-1),
      changedFiles: {},
      milestones: undefined,
      reads: { ...emptyLedger(), files },
      progress: { ...progress, attempts: progress.attempts.filter(({ repeats }) => repeats > 0) },
    },
  };
}
