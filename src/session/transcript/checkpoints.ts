import type { Cache } from '../../store/cache.ts';
import type { Transcript } from '../../store/store.ts';
import { pricesFingerprint } from '../pricing/prices.ts';
import { HOTSPOTS_IN_A_ROW } from '../reads/hotspots.ts';
import type { Session } from '../session.ts';
import { type FoldedTranscript, isCurrent } from './folded.ts';

/** The large part of a session, which only a drill-in or more folding needs. */
type SessionDetail = Pick<Session, 'timeline' | 'changedFiles' | 'milestones'> & {
  otherFiles: Session['reads']['files'];
};

/** Folded transcripts, kept between runs. Each is two lines of JSON, so that a row costs only the parsing of the first. */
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
    const bytes = this.#cache.read(this.#keyOf(transcript));
    if (!bytes) return undefined;
    const lineEnd = bytes.indexOf('\n');
    const folded = JSON.parse(bytes.toString('utf8', 0, lineEnd)) as FoldedTranscript;
    if (rowOnly && isCurrent(folded, transcript)) return folded;
    const { otherFiles, ...rest } = JSON.parse(bytes.toString('utf8', lineEnd)) as SessionDetail;
    Object.assign(folded.session, rest).reads.files.push(...otherFiles);
    return folded;
  }

  save(transcript: Transcript, folded: FoldedTranscript): void {
    // The missing base may turn up, with no change to this transcript.
    if (folded.lacksBase) return;
    const { timeline, changedFiles, milestones, reads } = folded.session;
    const hottest = { ...reads, files: reads.files.slice(0, HOTSPOTS_IN_A_ROW) };
    const row = {
      ...folded,
      session: { ...folded.session, timeline: [], changedFiles: {}, milestones: undefined, reads: hottest },
    };
    const detail: SessionDetail = {
      timeline,
      changedFiles,
      milestones,
      otherFiles: reads.files.slice(HOTSPOTS_IN_A_ROW),
    };
    this.#cache.write(this.#keyOf(transcript), `${JSON.stringify(row)}\n${JSON.stringify(detail)}`);
  }

  #keyOf({ id, file }: Transcript): string {
    return `${this.#namespace}\n${id}\n${file.path}`;
  }
}
