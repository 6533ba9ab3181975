import { emptySession } from '../session/fold.ts';
import type { Session } from '../session/session.ts';
import { Unreadable } from '../store/faults.ts';
import type { Backlog } from './history-queue.ts';
import type { Checkpoints } from '../session/transcript/checkpoints.ts';
import {
  canResume,
  isSameFile,
  readEnds,
  type Reading,
  readWhole,
  resume,
  withCopied,
} from '../session/transcript/folded.ts';
import type { Copied, Library, Transcript } from '../session/transcript/events.ts';

/** More new bytes than this are history, and wait their turn. */
const LIVE_BYTES = 512 * 1024;

export interface FollowerTools {
  library: Library;
  checkpoints: Checkpoints | undefined;
  /** Absent for a single look, which reads everything whole at once. */
  backlog: Backlog | undefined;
  rowsOnly: boolean | undefined;
  onHistoryRead: () => void;
}

/** Keeps one session's fold up with its file. While a long history is read, the file's ends stand in for it. */
export class Follower {
  transcript: Transcript;
  /** Counts changes, since the fold changes in place. */
  version = 0;
  unreadable: string | undefined;
  readonly #tools: FollowerTools;
  #shown: Reading | undefined;
  /** The fold from the file's start, which may lag behind `#shown`. */
  #whole: Reading | undefined;
  #catchingUp: Promise<void> | undefined;
  #isQueued = false;
  #isSaved = true;

  constructor(transcript: Transcript, tools: FollowerTools) {
    this.transcript = transcript;
    this.#tools = tools;
  }

  get reading(): Reading | undefined {
    return this.#shown;
  }

  get session(): Session {
    return this.#shown?.session ?? emptySession();
  }

  get isComplete(): boolean {
    return this.#shown === this.#whole;
  }

  /** Resolves once what is shown reflects the file as it is now known. */
  catchUp(): Promise<void> {
    return (this.#catchingUp ??= this.#catchUp().finally(() => (this.#catchingUp = undefined)));
  }

  /** Reads it again if need be, with the copied part counting for nothing. */
  async discount(copied: Copied | undefined): Promise<void> {
    const { library, checkpoints } = this.#tools;
    const discounted = async (): Promise<void> => {
      // What is at hand may be only the brief form of a checkpoint, which must not be saved.
      const earlier = this.#isSaved ? checkpoints?.load(this.transcript.file) : this.#whole;
      const start = await withCopied(library, this.transcript, earlier, copied);
      this.#shown = this.#whole = await readWhole(library, this.transcript, start);
      this.#isSaved = false;
    };
    await this.#catchingUp;
    await (this.#catchingUp = this.#guard(discounted()).finally(() => (this.#catchingUp = undefined)));
  }

  save(): void {
    if (this.#isSaved || !this.#whole || this.#catchingUp) return;
    this.#tools.checkpoints?.save(this.#whole);
    this.#isSaved = true;
  }

  async #catchUp(): Promise<void> {
    for (let done: Transcript | undefined; done !== this.transcript;) {
      done = this.transcript;
      if (this.#shown && isSameFile(this.#shown.file, done.file)) break;
      await this.#guard(this.#advance(done));
    }
    if (!this.isComplete) this.#queueHistory();
  }

  async #advance(transcript: Transcript): Promise<void> {
    const { library, checkpoints, backlog } = this.#tools;
    const start =
      this.#shown ?? (this.#whole = checkpoints?.load(transcript.file, this.#tools.rowsOnly ? 'brief' : 'whole'));
    this.#isSaved &&= start !== undefined && isSameFile(start.file, transcript.file);
    if (!backlog) return void (this.#shown = this.#whole = await readWhole(library, transcript, start));

    const resumable = start && canResume(start, transcript);
    const isNear = resumable && transcript.file.size - start.file.size <= LIVE_BYTES;
    if (isNear && (await resume(library, transcript, start))) return void (this.#shown = start);
    if (!resumable || isNear) this.#whole = undefined;
    const { reading, isWhole } = await readEnds(library, transcript);
    // A document caught in mid-rewrite is no reason to blank the row.
    if (transcript.rewritten && reading.session.badLines > 0 && this.#shown) return void (this.#whole = this.#shown);
    if (resumable && !isNear) carryOver(start.session, reading.session);
    this.#shown = reading;
    if (isWhole) this.#whole = reading;
  }

  #queueHistory(): void {
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#tools.backlog?.add(this, async (pause) => {
      await this.#guard(this.#readHistory(pause)).finally(() => (this.#isQueued = false));
      this.#tools.onHistoryRead();
    });
  }

  async #readHistory(pause: () => Promise<void>): Promise<void> {
    let reading = this.#whole;
    this.#whole = undefined;
    const noteAndPause = (soFar: Reading): Promise<void> => {
      reading = soFar;
      return pause();
    };
    try {
      do {
        reading = await readWhole(this.#tools.library, this.transcript, reading, noteAndPause);
        await this.#catchingUp;
      } while (!isSameFile(reading.file, this.transcript.file));
    } catch (error) {
      // If the link has dropped, go on from here when it returns.
      if (!reading?.lacksBase) this.#whole ??= reading;
      throw error;
    }
    this.#shown = this.#whole = reading;
    this.#isSaved = false;
    this.save();
  }

  async #guard(work: Promise<void>): Promise<void> {
    try {
      await work;
      this.unreadable = undefined;
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.unreadable = error.message;
    }
    this.version++;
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
