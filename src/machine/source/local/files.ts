// These calls block, so they are never given a path on a mount that can stall.
import { closeSync, constants, existsSync, fstatSync, lstatSync, openSync, readdirSync, readlinkSync } from 'node:fs';
import { readSync, statSync, type Stats } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { readError, type ByteRange, type FileInfo } from '../source.ts';
import { forbiddenFolder, isFolder, type FolderInfo, type PathInfo, type Tree } from '../walk.ts';
import { pathResolver, stallingMounts } from './mounts.ts';

/** The kernel sleeps for some 10 ms before it answers, which must not hold up a key. */
const SLOW_FILE = '/proc/locks';
/** A long scan pauses this often, to let key presses through. */
const NAMES_PER_TURN = 250;
const NO_THROW = { throwIfNoEntry: false } as const;

const scratch = Buffer.allocUnsafeSlow(64 * 1024);

/** Every call here needs one descriptor for a moment. With one held in reserve, running out never hides a file or a process. */
let spareDescriptor = orUndefined(() => openSync('/dev/null', 'r'));

function withDescriptor<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EMFILE' || spareDescriptor === undefined) throw error;
    closeSync(spareDescriptor);
    try {
      return call();
    } finally {
      spareDescriptor = orUndefined(() => openSync('/dev/null', 'r'));
    }
  }
}

export function inspectPath(path: string): PathInfo | undefined {
  const stats = orUndefined(() => lstatSync(path, NO_THROW));
  if (!stats?.isSymbolicLink()) return infoOf(path, stats);
  const target = statPath(path);
  return isFolder(target) ? { ...target, isLink: true } : target;
}

/** As `inspectPath`, in one call, where it does not matter whether the path is a symlink. */
export function statPath(path: string): PathInfo | undefined {
  return infoOf(
    path,
    orUndefined(() => statSync(path, NO_THROW)),
  );
}

function infoOf(path: string, stats: Stats | undefined): PathInfo | undefined {
  if (!stats?.isFile() && !stats?.isDirectory()) return undefined;
  // Overlay and network file systems use all 64 bits of an inode number.
  const inode = String(
    Number.isSafeInteger(stats.ino) ? stats.ino : orUndefined(() => statSync(path, { bigint: true }).ino),
  );
  const changedAt = Math.floor(stats.ctimeMs);
  if (stats.isFile()) return { path, size: stats.size, modifiedAt: Math.floor(stats.mtimeMs), changedAt, inode };
  const id = `${stats.dev}:${inode}`;
  return { path, id, version: `${id}:${stats.ctimeMs}`, changedAt };
}

/** `Disk.scan` of one path. A mount that can stall is listed as a link. `beforeListing` is told of each folder. */
export async function scanTree(top: string, beforeListing?: (folder: FolderInfo) => void): Promise<Tree> {
  const info = inspectPath(top);
  if (!info) return { files: [], folders: isForbidden(top) ? [forbiddenFolder(top)] : [], links: [] };
  if (!isFolder(info)) return { files: [info], folders: [], links: [] };
  const mounts = stallingMounts();
  const destination = pathResolver(mounts)(top);
  const realTop = destination.mount === undefined ? destination.real : top;
  const [files, folders, links]: [FileInfo[], FolderInfo[], string[]] = [[], [info], []];
  let names = 0;
  for (const folder of folders) {
    beforeListing?.(folder);
    const prefix = folder.path === '/' ? '/' : `${folder.path}/`;
    for (const name of namesIn(folder)) {
      const path = prefix + name;
      const isMount = mounts.size > 0 && mounts.has(realTop + path.slice(top.length));
      const stats = isMount ? undefined : lstatIn(folder, path);
      const found = infoOf(path, stats);
      if (isMount || stats?.isSymbolicLink()) links.push(path);
      else if (isFolder(found)) folders.push(found);
      else if (found) files.push(found);
      if (++names % NAMES_PER_TURN === 0) await nextTurn();
    }
  }
  return { files, folders, links };
}

function isForbidden(path: string): boolean {
  try {
    lstatSync(path, NO_THROW);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EACCES';
  }
}

function namesIn(folder: FolderInfo): string[] {
  try {
    return withDescriptor(() => readdirSync(folder.path));
  } catch (error) {
    noteProblem(folder, error);
    return [];
  }
}

/** A folder with no `x` permission gives its names, and then refuses each. */
function lstatIn(folder: FolderInfo, path: string): Stats | undefined {
  try {
    return lstatSync(path, NO_THROW);
  } catch (error) {
    return noteProblem(folder, error);
  }
}

function noteProblem(folder: FolderInfo, error: unknown): undefined {
  const { code } = error as NodeJS.ErrnoException;
  // It went in mid-scan, which is no problem.
  if (code !== 'ENOENT' && code !== 'ENOTDIR') folder.problem = readError(code).message;
}

export function listFolder(folder: string): string[] | undefined {
  // Many are asked for that are not there, and asking costs far less than the error would.
  return existsSync(folder) ? orUndefined(() => withDescriptor(() => readdirSync(folder))) : undefined;
}

export function readLink(path: string): string | undefined {
  return orUndefined(() => readlinkSync(path));
}

export async function readRange(range: ByteRange): Promise<Buffer | Error> {
  if (range.path !== SLOW_FILE) return readAtOnce(range);
  const { readFile } = await import('node:fs/promises');
  return readFile(range.path).then(
    (bytes) => bytes.subarray(range.offset, range.offset + range.length),
    () => readAtOnce(range),
  );
}

function readAtOnce({ path, offset, length, into }: ByteRange): Buffer | Error {
  try {
    return withDescriptor(() => {
      // Without O_NONBLOCK, opening a FIFO waits for a writer.
      const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
      try {
        const stats = fstatSync(file);
        if (!stats.isFile()) return readError('EISDIR');
        if (stats.size === 0) return readUnsized(file, offset, length);
        const count = Math.max(0, Math.min(length, stats.size - offset));
        return fill(into?.subarray(0, count) ?? Buffer.allocUnsafe(count), file, offset);
      } finally {
        closeSync(file);
      }
    });
  } catch (error) {
    return readError((error as NodeJS.ErrnoException).code);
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
