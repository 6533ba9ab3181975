export const LF = 0x0a;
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

/** One line or several, each with its LF. */
export interface RawLines {
  offset: number;
  /** Absent for a line past the limit. */
  bytes?: Buffer;
}

export function cursorAt(offset: number): LineCursor {
  return { offset, lastBytes: '', midLine: offset > 0 };
}

/** Cuts chunks at an LF, holding at most one line, and moves a cursor past the lines that it hands out. */
export class LineSplitter {
  readonly #cursor: LineCursor;
  #pending: Buffer[] = [];
  #pendingLength = 0;

  constructor(cursor: LineCursor) {
    this.#cursor = cursor;
  }

  /** Most lines come out together, since most of them will only be glanced at. */
  push(chunk: Buffer): RawLines[] {
    const lines: RawLines[] = [];
    const end = chunk.lastIndexOf(LF) + 1;
    const start = this.#pendingLength > 0 || this.#cursor.midLine ? chunk.indexOf(LF) + 1 : 0;
    if (start > 0) this.#finishLine(chunk.subarray(0, start), lines);
    if (start < end) {
      const bytes = chunk.subarray(start, end);
      lines.push({ offset: this.#cursor.offset, bytes });
      this.#advance(bytes);
      this.#noteLastBytes(bytes);
    }
    if (end < chunk.length) this.#hold(chunk.subarray(end), lines);
    return lines;
  }

  /** The last line, which has no LF yet. */
  rest(): Required<RawLines> | undefined {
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

  #hold(piece: Buffer, lines: RawLines[]): void {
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

  #finishLine(end: Buffer, lines: RawLines[]): void {
    const { offset, midLine } = this.#cursor;
    const bytes = Buffer.concat([...this.#pending, end]);
    if (!midLine) lines.push({ offset, bytes: bytes.length > MAX_LINE_BYTES ? undefined : bytes });
    this.#cursor.midLine = undefined;
    this.#advance(end);
    this.#noteLastBytes(bytes);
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
