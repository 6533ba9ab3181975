import type { FileInfo, Source } from '../machine/source/source.ts';
import { Rewritten, Unreadable } from './faults.ts';
import type { Cursor } from './lines.ts';

/** A way to a machine's files, with the size of one read. */
export interface Tap {
  source: Pick<Source, 'read'>;
  readSize: number;
}

export function isCompressed(path: string): boolean {
  return path.endsWith('.zst');
}

/** A file's content from one offset to another. The offsets of a `.zst` count its decompressed bytes. */
export async function* readBytes(tap: Tap, file: FileInfo, from = 0, to = Infinity): AsyncGenerator<Buffer, void> {
  if (!isCompressed(file.path)) return yield* readStored(tap, file.path, from, Math.min(to, file.size));
  const { decompress } = await import('./zstd.ts');
  let offset = 0;
  for await (const chunk of decompress(readStored(tap, file.path, 0, file.size))) {
    if (offset + chunk.length > from)
      yield chunk.subarray(Math.max(0, from - offset), Math.min(chunk.length, to - offset));
    offset += chunk.length;
    if (offset >= to) return;
  }
}

/** The bytes after a cursor, once those just before it prove unchanged. */
export async function* readAfter(
  tap: Tap,
  file: FileInfo,
  cursor: Cursor,
  to = Infinity,
): AsyncGenerator<Buffer, void> {
  let { seal } = cursor;
  let isStart = cursor.offset === 0;
  for await (const chunk of readBytes(tap, file, cursor.offset - seal.length, to)) {
    if (isStart && /^(\xff\xfe|\xfe\xff)/.test(chunk.toString('latin1', 0, 2)))
      throw new Unreadable('it is UTF-16, not UTF-8');
    isStart = false;
    const overlap = chunk.toString('latin1', 0, seal.length);
    if (!seal.startsWith(overlap)) throw new Rewritten();
    seal = seal.slice(overlap.length);
    yield chunk.subarray(overlap.length);
  }
  if (seal !== '') throw new Rewritten();
}

export async function collect(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const all: Buffer[] = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

async function* readStored(
  { source, readSize }: Tap,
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
