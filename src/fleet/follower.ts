import { reportFault } from '../machine/log.ts';
import { Unreachable } from '../machine/source/source.ts';
import type { Session } from '../session/session.ts';
import { type Checkpoints, withoutDetail } from '../session/transcript/checkpoints.ts';
import { basesHold, type CopiedPrefix, type ReadContext } from '../session/transcript/events.ts';
import {
  type FoldedTranscript,
  foldEnds,
  foldNew,
  foldWhole,
  foldWithoutCopied,
  isCurrent,
} from '../session/transcript/folded.ts';
import { isSameVersion, type Transcript, Unreadable } from '../store/store.ts';
import type { TranscriptCache } from '../store/transcript-cache.ts';
import type { HistoryQueue } from './history-queue.ts';

/** More new bytes than this would hold up the other rows, so they are read in the background. */
const MAX_LIVE_BYTES = 512 * 1024;
/** A file that is rewritten in place is empty or torn for a moment, which is no reason to blank its row. */
const REWRITE_GRACE_MS = 2000;
/** Checking for edits at each append would cost the file's size, so it is done this long after: the larger, the later. */
const VERIFY_AFTER_MS = { least: 3000, most: 32_000 };

export interface FollowOptions {
  checkpoints: Checkpoints | undefined;
  /** Absent for a single look, which reads everything whole at once. */
  historyQueue: HistoryQueue | undefined;
  /** Only for a single look that needs nothing but rows. */
  rowCache: TranscriptCache<FoldedTranscript> | undefined;
  /** The size beyond which a check for edits costs no more. */
  checkedBytes: number;
}

/** Keeps one session's fold up with its transcript. */
export class Follower {
  transcript: Transcript;
  /** In `preview`, the transcript's two ends are shown while the whole is read in the background. */
  phase: 'unread' | 'preview' | 'complete' = 'unread';
  folded: FoldedTranscript | undefined;
  /** Why the last read failed. Nothing is then shown of the session, as after a fresh start. */
  failure: { message: string; mayPass: boolean } | undefined;
  readonly #context: ReadContext;
  readonly #options: FollowOptions;
  readonly #onChange: () => void;
  /** In `preview`, the fold from the start, as far as it has come. */
  #history: FoldedTranscript | undefined;
  /** Not shown, but gone on from once the transcript can be read again. */
  #beforeFailure: FoldedTranscript | undefined;
  /** What the row cache gave, so that it is not written back. */
  #cachedRow: FoldedTranscript | undefined;
  #reading: Promise<void> | undefined;
  #tornSince: number | undefined;
  #verifyAt: number | undefined;
  #isSaved = true;
  #isStopped = false;

  constructor(transcript: Transcript, context: ReadContext, options: FollowOptions, onChange: () => void) {
    this.transcript = transcript;
    this.#context = context;
    this.#options = options;
    this.#onChange = onChange;
  }

  /** Whether it must be read again though no change to its own file is announced. */
  get needsRetry(): boolean {
    if (this.#tornSince !== undefined || this.failure?.mayPass || this.#isVerifyDue()) return true;
    return this.folded !== undefined && !basesHold(this.#context, this.folded);
  }

  /** Only a change to its own transcript can call for another read. */
  get isSettled(): boolean {
    return (this.#tornSince ?? this.#verifyAt ?? this.failure ?? this.folded?.bases) === undefined;
  }

  get hasEnds(): boolean {
    return this.#context.store.ends?.(this.transcript) !== undefined;
  }

  /** Folds what is new. Calls must not overlap, with each other or with `excludeCopiedPrefix`. */
  async catchUp(): Promise<void> {
    if (this.#isStopped) return;
    const version = this.folded?.version;
    if (!version || !isSameVersion(version, this.transcript) || this.needsRetry) await this.#readLive(this.#advance());
    if (this.phase === 'preview') this.#options.historyQueue?.add(this, (turn) => this.#guard(this.#readHistory(turn)));
  }

  excludeCopiedPrefix(copied: CopiedPrefix | undefined): Promise<void> {
    // A fold that is saved may have been loaded for its row only, and must not be folded into.
    const earlier = this.#isSaved ? this.#options.checkpoints?.load(this.transcript) : this.folded;
    const whole = foldWithoutCopied(this.#context, this.transcript, earlier, copied);
    this.#isSaved = false;
    return this.#readLive(whole.then((folded) => this.#show(folded, 'complete')));
  }

  save(): void {
    const whole = this.phase === 'complete' ? this.folded : this.#history;
    if (!whole || this.#reading) return;
    const { rowCache, checkpoints } = this.#options;
    // These depend on other transcripts too. Copies must all come from checkpoints, which every command keeps in step.
    if (whole.lacksBase || whole.copied) rowCache?.delete(this.transcript);
    else if (whole !== this.#cachedRow && isCurrent(whole, this.transcript))
      rowCache?.set(this.transcript, withoutDetail(whole));
    if (!this.#isSaved) checkpoints?.save(this.transcript, whole);
    this.#isSaved = true;
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #advance(): Promise<void> {
    const [context, { transcript }, { checkpoints, historyQueue, rowCache }] = [this.#context, this, this.#options];
    const earlier =
      this.folded ??
      this.#beforeFailure ??
      (this.#cachedRow = rowCache?.get(transcript)) ??
      checkpoints?.load(transcript);
    this.#isSaved &&= earlier !== undefined && isCurrent(earlier, transcript) && basesHold(context, earlier);
    if (!historyQueue) return this.#show(await foldWhole(context, transcript, earlier), 'complete');

    const before = earlier?.version?.file;
    const hasGrownMuch = before?.inode === transcript.file.inode && transcript.file.size - before.size > MAX_LIVE_BYTES;
    const trustsCursor = this.folded !== undefined && !this.#isVerifyDue();
    if (before && !hasGrownMuch && (await foldNew({ ...context, trustsCursor }, transcript, earlier)))
      return this.#show(earlier, this.phase === 'preview' ? 'preview' : 'complete');

    const { folded, isWhole } = await foldEnds(context, transcript);
    if (this.#isInMidRewrite(folded.session)) return;
    if (earlier && hasGrownMuch && !isWhole) carryOver(earlier.session, folded.session);
    if (this.phase !== 'preview') this.#history = earlier;
    this.#show(folded, isWhole ? 'complete' : 'preview');
  }

  async #readHistory(turn: () => Promise<void>): Promise<void> {
    const pause = async (soFar?: FoldedTranscript): Promise<void> => {
      // If the link drops, the next try goes on from here. It cannot in the middle of a base, whose progress is not kept.
      if (soFar) this.#history = soFar.lacksBase ? undefined : soFar;
      await turn();
      if (this.#isStopped) throw new Error('the session is no longer followed');
    };
    await pause();
    let { transcript } = this;
    let whole = await foldWhole({ ...this.#context, pause, trustsCursor: !!this.#history }, transcript, this.#history);
    // It takes the preview's place only once it has caught up, or the row would step back.
    for (await this.#reading; transcript !== this.transcript; await this.#reading) {
      transcript = this.transcript;
      whole = await foldWhole({ ...this.#context, pause, trustsCursor: true }, transcript, whole);
    }
    this.#show(whole, 'complete');
    this.#isSaved = false;
    this.save();
  }

  #isVerifyDue(): boolean {
    return this.#verifyAt !== undefined && performance.now() >= this.#verifyAt;
  }

  #verifyDelayMs(): number {
    const share = Math.min(1, this.transcript.file.size / this.#options.checkedBytes);
    return Math.max(VERIFY_AFTER_MS.least, share * VERIFY_AFTER_MS.most);
  }

  #isInMidRewrite({ entryCount, badLines }: Session): boolean {
    const isBlank = entryCount === 0 && (badLines > 0 || this.transcript.file.size === 0);
    if (!isBlank || !this.folded?.session.entryCount) return false;
    return performance.now() - (this.#tornSince ??= performance.now()) < REWRITE_GRACE_MS;
  }

  #show(folded: FoldedTranscript | undefined, phase: 'preview' | 'complete'): void {
    [this.folded, this.phase] = [folded, phase];
    this.#tornSince = this.#beforeFailure = undefined;
    this.#verifyAt = folded?.isUnverified ? (this.#verifyAt ?? performance.now() + this.#verifyDelayMs()) : undefined;
    if (phase === 'complete') this.#history = undefined;
  }

  #readLive(work: Promise<void>): Promise<void> {
    return (this.#reading = this.#guard(work).finally(() => (this.#reading = undefined)));
  }

  /** Whatever goes wrong with one transcript costs only its own row. */
  async #guard(work: Promise<void>): Promise<void> {
    try {
      await work;
      this.failure = undefined;
    } catch (error) {
      if (this.#isStopped) return;
      if (error instanceof Unreachable) throw error;
      const mayPass = error instanceof Unreadable;
      this.failure = {
        mayPass,
        message: mayPass ? error.message : reportFault('reading it', error, { path: this.transcript.file.path }),
      };
      // An exception may have left the fold half changed, but after a failed read it can be gone on from.
      const whole = mayPass && this.phase === 'complete' ? (this.folded ?? this.#beforeFailure) : undefined;
      this.#show(undefined, 'complete');
      this.#beforeFailure = whole;
    }
    if (!this.#isStopped) this.#onChange();
  }
}

/** After one large append, the tail may hold nothing that a row shows. What was shown is better than a blank. */
function carryOver(before: Session, after: Session): void {
  after.meta = { ...before.meta, ...after.meta };
  after.turn ??= before.turn && { ...before.turn };
  after.lastPrompt ??= before.lastPrompt;
  after.lastReply ??= before.lastReply;
  if (after.todos.length === 0) after.todos = before.todos;
}
