import type { ByteRange } from '../source.ts';
import type { Link } from './link.ts';

export const MIN_SLICE_BYTES = 64 * 1024;
export const MAX_SLICE_BYTES = 256 * 1024;
/** How long a slice may keep the calls behind it waiting. */
const TOLERABLE_DELAY_MS = 150;

type RangeReader = (range: ByteRange) => Promise<Buffer | Error>;

/** Cuts long reads into slices that suit the link's speed, since one shell answers in order. */
export class ReadSlicer {
  readonly #link: Pick<Link, 'roundTrip'>;
  #sliceBytes = MIN_SLICE_BYTES;

  constructor(link: Pick<Link, 'roundTrip'>) {
    this.#link = link;
  }

  async read({ path, offset, length }: ByteRange, readRange: RangeReader): Promise<Buffer | Error> {
    const parts: Buffer[] = [];
    for (let done = 0; ;) {
      // A short remainder is not worth a round trip of its own.
      const asked = length - done < 2 * this.#sliceBytes ? length - done : this.#sliceBytes;
      const start = performance.now();
      const part = await readRange({ path, offset: offset + done, length: asked });
      if (part instanceof Error) return part;
      this.#adjust(part.length, performance.now() - start);
      parts.push(part);
      done += part.length;
      if (done >= length || part.length < asked) return Buffer.concat(parts);
    }
  }

  #adjust(bytes: number, took: number): void {
    if (bytes < this.#sliceBytes) return;
    const delay = took - this.#link.roundTrip;
    if (delay > TOLERABLE_DELAY_MS) this.#sliceBytes = Math.max(MIN_SLICE_BYTES, this.#sliceBytes / 2);
    if (delay < TOLERABLE_DELAY_MS / 3) this.#sliceBytes = Math.min(MAX_SLICE_BYTES, this.#sliceBytes * 2);
  }
}
