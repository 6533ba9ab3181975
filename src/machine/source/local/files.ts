import { closeSync, constants, fstatSync, openSync, readdirSync, readlinkSync, readSync, statSync } from 'node:fs';
import { statfsSync, type Dirent, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { readError, type ByteRange, type FileInfo } from '../source.ts';

/** The kernel sleeps for some 10 ms before it answers, which must not hold up a key. */
const SLOW_FILE = '/proc/locks';

const scratch = Buffer.allocUnsafeSlow(64 * 1024);

export function statPath(path: string): Stats | undefined {
  return orUndefined(() => statSync(path, { throwIfNoEntry: false }));
}

export function statFile(path: string): FileInfo | undefined {
  const stats = statPath(path);
  return stats?.isFile() ? fileInfo(path, stats) : undefined;
}

export function fileInfo(path: string, stats: Stats): FileInfo {
  // Overlay and network file systems use all 64 bits of an inode number.
  const inode = Number.isSafeInteger(stats.ino) ? stats.ino : orUndefined(() => statSync(path, { bigint: true }).ino);
  return { path, size: stats.size, modifiedAt: Math.floor(stats.mtimeMs), inode: String(inode) };
}

export function listFolder(folder: string): string[] | undefined {
  return orUndefined(() => readdirSync(folder));
}

export function folderEntries(folder: string): Dirent[] {
  return orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

export function readLink(path: string): string | undefined {
  return orUndefined(() => readlinkSync(path));
}

export async function readRange(range: ByteRange): Promise<Buffer | Error> {
  if (range.path !== SLOW_FILE) return readAtOnce(range);
  const { readFile } = await import('node:fs/promises');
  return readFile(range.path).then(
    (bytes) => bytes.subarray(range.offset, range.offset + range.length),
    (error: NodeJS.ErrnoException) => readError(error.code),
  );
}

function readAtOnce({ path, offset, length }: ByteRange): Buffer | Error {
  let file: number | undefined;
  try {
    // Without O_NONBLOCK, opening a FIFO waits for a writer.
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
    const stats = fstatSync(file);
    if (!stats.isFile()) return readError('EISDIR');
    if (stats.size === 0) return readUnsized(file, offset, length);
    return fill(Buffer.allocUnsafe(Math.max(0, Math.min(length, stats.size - offset))), file, offset);
  } catch (error) {
    return readError((error as NodeJS.ErrnoException).code);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** The files in `/proc` claim to be empty, and only reading them tells their size. */
function readUnsized(file: number, offset: number, length: number): Buffer {
  const parts: Buffer[] = [];
  for (let done = 0; done < length; done += scratch.length) {
    const part = fill(scratch.subarray(0, length - done), file, offset + done);
    parts.push(Buffer.from(part));
    if (part.length < scratch.length) break;
  }
  return Buffer.concat(parts);
}

function fill(buffer: Buffer, file: number, offset: number): Buffer {
  let filled = 0;
  while (filled < buffer.length) {
    const count = readSync(file, buffer, filled, buffer.length - filled, offset + filled);
    if (count === 0) break;
    filled += count;
  }
  return buffer.subarray(0, filled);
}

function orUndefined<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}

/** Linux's magic numbers, from statfs(2), for the file systems that announce no write made by another machine. */
const NETWORK_FILE_SYSTEMS: Record<number, string> = {
  0x6969: 'NFS',
  0x517b: 'SMB',
  0xfe534d42: 'SMB',
  0xff534d42: 'SMB',
  0x01021997: '9P',
};

/** The kind of network file system that a folder is on, or would be on if it existed. */
export function networkFileSystem(folder: string): string | undefined {
  const type = orUndefined(() => statfsSync(folder).type);
  if (type !== undefined) return NETWORK_FILE_SYSTEMS[type];
  return folder === dirname(folder) ? undefined : networkFileSystem(dirname(folder));
}
