import type { FileInfo } from '../machine/source/source.ts';
import type { LineCursor } from './lines.ts';
import { type ByteReader, Rewritten, Unreadable } from './store.ts';

export function isCompressed(path: string): boolean {
  return path.endsWith('.zst');
}

/** A file's content from one offset to another. The offsets of a `.zst` count its decompressed bytes. */
export function readBytes(
  bytes: ByteReader,
  file: FileInfo,
  from = 0,
  to = Infinity,
  into?: Buffer,
): AsyncGenerator<Buffer, void> {
  return isCompressed(file.path)
    ? readDecompressed(bytes, file, from, to)
    : readStored(bytes, file.path, from, Math.min(to, file.size), into);
}

async function* readDecompressed(
  bytes: ByteReader,
  file: FileInfo,
  from: number,
  to: number,
): AsyncGenerator<Buffer, void> {
  const { decompress } = await import('./zstd.ts');
  let offset = 0;
  for await (const chunk of decompress(readStored(bytes, file.path, 0, file.size))) {
    if (offset + chunk.length > from)
      yield chunk.subarray(Math.max(0, from - offset), Math.min(chunk.length, to - offset));
    offset += chunk.length;
    if (offset >= to) return;
  }
}

/** Fresh memory for each read costs as much as the read itself, so the last reader's buffer is kept for the next. */
let spareBuffer: Buffer | undefined;

/** The bytes after a cursor, once those just before it prove unchanged. Each chunk is overwritten by the next. */
export async function* readAfter(
  bytes: ByteReader,
  file: FileInfo,
  cursor: LineCursor,
  to = Infinity,
): AsyncGenerator<Buffer, void> {
  let expected = cursor.lastBytes;
  let isStart = cursor.offset === 0;
  const from = cursor.offset - expected.length;
  const into =
    bytes.isRemote || isCompressed(file.path)
      ? undefined
      : takeBuffer(Math.min(bytes.readSize, Math.max(0, file.size - from)));
  try {
    for await (const chunk of readBytes(bytes, file, from, to, into)) {
      if (isStart && /^(\xff\xfe|\xfe\xff)/.test(chunk.toString('latin1', 0, 2)))
        throw new Unreadable('it is UTF-16, not UTF-8');
      isStart = false;
      const overlap = chunk.toString('latin1', 0, expected.length);
      if (!expected.startsWith(overlap)) throw new Rewritten();
      expected = expected.slice(overlap.length);
      yield chunk.subarray(overlap.length);
    }
  } finally {
    if (into) keepBuffer(into);
  }
  if (expected !== '') throw new Rewritten();
}

export function keepBuffer(buffer: Buffer): void {
  if (buffer.length > (spareBuffer?.length ?? 0)) spareBuffer = buffer;
}

export function takeBuffer(length: number): Buffer {
  const spare = spareBuffer;
  if (!spare || spare.length < length) return Buffer.allocUnsafe(length);
  spareBuffer = undefined;
  return spare;
}

export async function collect(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const all: Buffer[] = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

async function* readStored(
  { source, readSize }: ByteReader,
  path: string,
  from: number,
  to: number,
  into?: Buffer,
): AsyncGenerator<Buffer, void> {
  for (let offset = from; offset < to;) {
    const [chunk] = await source.read([{ path, offset, length: Math.min(readSize, to - offset), into }]);
    if (chunk instanceof Error) throw new Unreadable(chunk.message);
    if (!chunk?.length) return;
    offset += chunk.length;
    yield chunk;
  }
}
