const LF = 0x0a;
const COMPARED_BYTES = 160;
export const MAX_LINE_BYTES = 100 * 2 ** 20;

/** How far a file has been read: plain data. */
export interface LineCursor {
  offset: number;
  /** The bytes just before `offset`, as latin1. If they differ, the file was rewritten. */
  lastBytes: string;
  /** `offset` lies inside a line that is to be passed over. */
  midLine?: boolean;
}

export interface RawLine {
  offset: number;
  /** Absent for a line past the limit. */
  bytes?: Buffer;
}

export function cursorAt(offset: number): LineCursor {
  return { offset, lastBytes: '', midLine: offset > 0 };
}

/** Splits bytes on LF alone, holding at most one line, and moves a cursor past each line that it hands out. */
export class LineSplitter {
  readonly #cursor: LineCursor;
  #pending: Buffer[] = [];
  #pendingLength = 0;

  constructor(cursor: LineCursor) {
    this.#cursor = cursor;
  }

  push(chunk: Buffer): RawLine[] {
    const lines: RawLine[] = [];
    let start = 0;
    let last: Buffer | undefined;
    for (let end = chunk.indexOf(LF); end >= 0; start = end + 1, end = chunk.indexOf(LF, start)) {
      // A run of blank lines is taken as one, so that millions of them cost no more than their bytes.
      if (end === start && this.#pendingLength === 0) while (chunk[end + 1] === LF) end++;
      const { offset, midLine } = this.#cursor;
      last = this.#take(chunk.subarray(start, end + 1));
      if (!midLine) lines.push({ offset, bytes: last.length > MAX_LINE_BYTES ? undefined : last });
      this.#cursor.midLine = undefined;
    }
    if (last) this.#noteLastBytes(last);
    if (start < chunk.length) this.#hold(chunk.subarray(start), lines);
    return lines;
  }

  /** The last line, which has no LF yet. */
  rest(): Required<RawLine> | undefined {
    if (this.#pendingLength === 0) return undefined;
    const bytes = this.#pending.length === 1 ? this.#pending[0]! : Buffer.concat(this.#pending);
    this.#pending = [bytes];
    return { offset: this.#cursor.offset, bytes };
  }

  /** Moves past so many bytes of the last line, once they have proved to be a whole record. */
  acceptRest(length: number): void {
    const bytes = this.rest()?.bytes ?? Buffer.alloc(0);
    this.#noteLastBytes(bytes.subarray(0, length));
    this.#cursor.offset += length;
    this.#pendingLength -= length;
    this.#pending = this.#pendingLength > 0 ? [bytes.subarray(length)] : [];
  }

  #hold(piece: Buffer, lines: RawLine[]): void {
    if (!this.#cursor.midLine && this.#pendingLength + piece.length <= MAX_LINE_BYTES) {
      // The chunk may be overwritten by the next.
      this.#pending.push(Buffer.from(piece));
      this.#pendingLength += piece.length;
      return;
    }
    if (!this.#cursor.midLine) lines.push({ offset: this.#cursor.offset });
    this.#cursor.midLine = true;
    this.#advance(piece);
    this.#noteLastBytes(piece);
  }

  #take(end: Buffer): Buffer {
    const line = this.#pendingLength === 0 ? end : Buffer.concat([...this.#pending, end]);
    this.#advance(end);
    return line;
  }

  #advance(end: Buffer): void {
    this.#cursor.offset += this.#pendingLength + end.length;
    if (this.#pendingLength > 0) this.#pending = [];
    this.#pendingLength = 0;
  }

  #noteLastBytes(bytes: Buffer): void {
    this.#cursor.lastBytes = bytes.toString('latin1', Math.max(0, bytes.length - COMPARED_BYTES));
  }
}
