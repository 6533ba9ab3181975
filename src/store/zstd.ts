import { Decompress } from 'fzstd';
import { CutShort } from './store.ts';

const MAX_DECOMPRESSED_BYTES = 16 * 2 ** 30;
/** Transcripts shrink some tenfold. Anything is let through up to `ALWAYS_ALLOWED_BYTES`. */
const MAX_EXPANSION_RATIO = 1000;
const ALWAYS_ALLOWED_BYTES = 256 * 2 ** 20;
/** A line takes time however short it is, so each counts as this many more bytes. */
const LINE_COST_BYTES = 256;
/** The zstd program's own default limit. */
const MAX_WINDOW_BYTES = 128 * 2 ** 20;
/** Four bytes can stand for a block of 128 KiB, so input goes in by small steps. */
const INPUT_STEP_BYTES = 1024;

/** fzstd allots whatever window a frame asks for, and says so only here. */
interface Decoder {
  s?: { w?: Uint8Array };
}

/** The content of any number of zstd frames. */
export async function* decompress(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const blocks: Buffer[] = [];
  let [taken, given] = [0, 0];
  const decoder: Decompress = new Decompress((block) => {
    if (((decoder as unknown as Decoder).s?.w?.length ?? 0) > MAX_WINDOW_BYTES)
      throw new CutShort('its zstd window is over 128 MiB');
    const bytes = Buffer.from(block.buffer, block.byteOffset, block.length);
    given += bytes.length;
    for (let at = bytes.indexOf(0x0a); at >= 0; at = bytes.indexOf(0x0a, at + 1)) given += LINE_COST_BYTES;
    if (given > MAX_DECOMPRESSED_BYTES || given > Math.max(ALWAYS_ALLOWED_BYTES, taken * MAX_EXPANSION_RATIO))
      throw new CutShort(
        `it decompresses to over 16 GiB or ${MAX_EXPANSION_RATIO} times its size, and the rest was left out`,
      );
    if (block.length > 0) blocks.push(bytes);
  });

  function* feed(bytes: Uint8Array, isLast: boolean): Generator<Buffer> {
    let fault: CutShort | undefined;
    try {
      taken += bytes.length;
      decoder.push(bytes, isLast);
    } catch (error) {
      fault = error instanceof CutShort ? error : new CutShort('the compressed file is cut short or damaged');
    }
    yield* blocks.splice(0);
    if (fault) throw fault;
  }

  for await (const chunk of chunks)
    for (let at = 0; at < chunk.length; at += INPUT_STEP_BYTES)
      for (const block of feed(chunk.subarray(at, at + INPUT_STEP_BYTES), false)) yield block;
  yield* feed(new Uint8Array(0), true);
}
