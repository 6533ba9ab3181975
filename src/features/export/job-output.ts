const LF = 0x0a;
const OPENS_RECORD = /^\s*\{/;

/** Times a job's output. Time that our own reader takes is not the job's silence. */
export class Silences {
  longest = 0;
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  async *watch(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let since = this.#now();
    for await (const chunk of chunks) {
      this.longest = Math.max(this.longest, this.#now() - since);
      yield chunk;
      since = this.#now();
    }
    this.longest = Math.max(this.longest, this.#now() - since);
  }
}

/** Passes on the lines that open like a JSON record. The rest, which would be lost, go to `aside`. */
export async function* onlyRecords(
  chunks: AsyncIterable<Buffer>,
  aside: (text: Buffer) => void,
): AsyncGenerator<Buffer> {
  let isRecord: boolean | undefined;
  for await (const chunk of chunks) {
    const records: Buffer[] = [];
    for (let from = 0; from < chunk.length;) {
      const to = chunk.indexOf(LF, from) + 1 || chunk.length;
      const piece = chunk.subarray(from, to);
      isRecord ??= OPENS_RECORD.test(piece.toString('utf8', 0, 64));
      if (isRecord) records.push(piece);
      else aside(piece);
      if (piece.at(-1) === LF) isRecord = undefined;
      from = to;
    }
    if (records.length > 0) yield Buffer.concat(records);
  }
}
