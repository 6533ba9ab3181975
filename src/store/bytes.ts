import type { FileInfo } from '../machine/source/source.ts';
import type { LineCursor } from './lines.ts';
import { type ByteReader, Rewritten, Unreadable } from './store.ts';

export function isCompressed(path: string): boolean {
  return path.endsWith('.zst');
}

/** A file's content from one offset to another. The offsets of a `.zst` count its decompressed bytes. */
export async function* readBytes(
  bytes: ByteReader,
  file: FileInfo,
  from = 0,
  to = Infinity,
): AsyncGenerator<Buffer, void> {
  if (!isCompressed(file.path)) return yield* readStored(bytes, file.path, from, Math.min(to, file.size));
  const { decompress } = await import('./zstd.ts');
  let offset = 0;
  for await (const chunk of decompress(readStored(bytes, file.path, 0, file.size))) {
    if (offset + chunk.length > from)
      yield chunk.subarray(Math.max(0, from - offset), Math.min(chunk.length, to - offset));
    offset += chunk.length;
    if (offset >= to) return;
  }
}

/** The bytes after a cursor, once those just before it prove unchanged. */
export async function* readAfter(
  bytes: ByteReader,
  file: FileInfo,
  cursor: LineCursor,
  to = Infinity,
): AsyncGenerator<Buffer, void> {
  let expected = cursor.lastBytes;
  let isStart = cursor.offset === 0;
  for await (const chunk of readBytes(bytes, file, cursor.offset - expected.length, to)) {
    if (isStart && /^(\xff\xfe|\xfe\xff)/.test(chunk.toString('latin1', 0, 2)))
      throw new Unreadable('it is UTF-16, not UTF-8');
    isStart = false;
    const overlap = chunk.toString('latin1', 0, expected.length);
    if (!expected.startsWith(overlap)) throw new Rewritten();
    expected = expected.slice(overlap.length);
    yield chunk.subarray(overlap.length);
  }
  if (expected !== '') throw new Rewritten();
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
): AsyncGenerator<Buffer, void> {
  for (let offset = from; offset < to;) {
    const [chunk] = await source.read([{ path, offset, length: Math.min(readSize, to - offset) }]);
    if (chunk instanceof Error) throw new Unreadable(chunk.message);
    if (!chunk?.length) return;
    offset += chunk.length;
    yield chunk;
  }
}
