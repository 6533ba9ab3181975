// What must hold before a key may answer: the request has been seen, and the key was meant.

/** Half a second, and the time for which Ink may hold a frame back. */
const MIN_SHOWN_MS = 535;
/** A held key repeats, and pasted text arrives, faster than this. So a key waits this long to see whether more follows. */
const ALONE_MS = 100;
/** The slowest repeat that is still taken for a held key. */
const REPEAT_MS = 300;

/** The rows of one request that a frame shows: from `first` up to `end`, of `total`. */
export interface RequestInSight {
  answerId: string;
  /** All its words, and how they are laid out. Rows that were seen of one drawing count for no other. */
  drawing: string;
  first: number;
  end: number;
  total: number;
}

/** Keeps track of how much of the request on screen has been shown, and since when all of it has. */
export class RequestExposure {
  #seen: { answerId: string; drawing: string; rows: number; wholeSince?: number } | undefined;
  #isHidden = false;

  /** Called after each frame is drawn. */
  note(sight: RequestInSight | undefined, now: number): void {
    if (!sight) return void (this.#seen = undefined);
    const { answerId, drawing, first, end, total } = sight;
    const isSame = this.#seen?.answerId === answerId && this.#seen.drawing === drawing;
    const seen = (this.#seen = (isSame && this.#seen) || { answerId, drawing, rows: 0 });
    // A jump to the end leaves rows that were never shown.
    if (first <= seen.rows) seen.rows = Math.max(seen.rows, end);
    if (seen.rows >= total) seen.wholeSince ??= now;
  }

  /** Whether the dashboard's window is out of sight. The half second starts again when it no longer is. */
  noteHidden(isHidden: boolean, now: number): void {
    if (this.#isHidden && !isHidden) this.restart(now);
    this.#isHidden = isHidden;
  }

  /** The user has been elsewhere, and may be in mid-word as the dashboard returns. */
  restart(now: number): void {
    this.#isHidden = false;
    if (this.#seen?.wholeSince !== undefined) this.#seen.wholeSince = now;
  }

  of(answerId: string, now: number): 'unseen' | 'partly' | 'too-new' | 'seen' {
    if (this.#seen?.answerId !== answerId) return 'unseen';
    if (this.#seen.wholeSince === undefined) return 'partly';
    return now - this.#seen.wholeSince < MIN_SHOWN_MS ? 'too-new' : 'seen';
  }
}

/** Tells a key that was pressed once from a held key, and from a paste that the terminal did not mark as one. */
export class KeyRhythm {
  #last = { key: '', at: -Infinity, isAlone: false };

  /** Called for every key, before it acts. */
  note(key: string, now: number): void {
    const quietFor = now - this.#last.at;
    this.#last = { key, at: now, isAlone: quietFor >= (key === this.#last.key ? REPEAT_MS : ALONE_MS) };
  }

  /** Resolves to whether the latest key had no other just before it, and has had none just after. */
  async wasAlone(): Promise<boolean> {
    const last = this.#last;
    if (last.isAlone) await new Promise((resolve) => setTimeout(resolve, ALONE_MS));
    return last.isAlone && this.#last === last;
  }
}
