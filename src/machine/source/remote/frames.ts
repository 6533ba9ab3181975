const STATUS_DIGITS = 3;

export interface ReplyFrame {
  body: Buffer;
  /** The exit status of the request's last command. */
  status: number;
}

/** The shell command that ends a frame. Its own text holds no line break, so an echo of it ends nothing. */
export function endFrame(secret: string): string {
  return `printf '\\n${secret}%0${STATUS_DIGITS}d' "$?"`;
}

/**
 * Cuts a shell's output into replies. Each ends in a line break, a secret that no file can know, and a status.
 * No length is promised ahead, so a file that grows or shrinks in mid-read cannot put the stream out of step.
 */
export class FrameSplitter {
  /** The size of the reply that is still arriving. */
  unfinishedBytes = 0;

  readonly #marker: Buffer;
  #parts: Buffer[] = [];
  /** The last bytes seen, which may be the start of an ending. */
  #undecided: Buffer = Buffer.alloc(0);

  constructor(secret: string) {
    this.#marker = Buffer.from(`\n${secret}`);
  }

  push(chunk: Buffer): ReplyFrame[] {
    const frames: ReplyFrame[] = [];
    const endingLength = this.#marker.length + STATUS_DIGITS;
    let rest = Buffer.concat([this.#undecided, chunk]);
    for (let at; (at = rest.indexOf(this.#marker)) >= 0 && at + endingLength <= rest.length;) {
      const status = Number(rest.toString('latin1', at + this.#marker.length, at + endingLength));
      frames.push({ body: Buffer.concat([...this.#parts, rest.subarray(0, at)]), status });
      this.#parts = [];
      this.unfinishedBytes = 0;
      rest = rest.subarray(at + endingLength);
    }
    const decided = Math.max(0, rest.length - endingLength);
    if (decided > 0) this.#parts.push(rest.subarray(0, decided));
    this.unfinishedBytes += decided;
    this.#undecided = rest.subarray(decided);
    return frames;
  }
}
