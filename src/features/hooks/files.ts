import { access, constants, readFile, readlink, realpath, rm, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

const MAX_SETTINGS_BYTES = 4 * 2 ** 20;

/** `undefined` if there is no such file. A byte order mark stays in the text. */
export async function readText(path: string): Promise<string | undefined> {
  const stats = await stat(path).catch(undefinedIfMissing);
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Error('it is not a regular file');
  if (stats.size > MAX_SETTINGS_BYTES) throw new Error(`it is over ${MAX_SETTINGS_BYTES / 2 ** 20} MiB`);
  const bytes = await readFile(path);
  const text = bytes.toString();
  if (!Buffer.from(text).equals(bytes) || text.includes('\0')) throw new Error('it is not UTF-8 text');
  return text;
}

/** Replaces the file atomically, through any symlink and keeping its mode. `undefined` removes it. */
export async function writeText(path: string, text: string | undefined): Promise<void> {
  const target = await followLinks(path);
  // An atomic write is a rename, which ignores the old file's mode. A file made read-only on purpose must stay as it is.
  await access(target, constants.W_OK).catch(undefinedIfMissing);
  await (text === undefined ? rm(target, { force: true }) : writeFileAtomic(target, text));
}

/** Unlike `realpath`, this follows a link to a file that does not exist yet. */
async function followLinks(path: string): Promise<string> {
  const link = await readlink(path).catch(() => undefined);
  return link === undefined ? path : followLinks(resolve(await realpath(dirname(path)), link));
}

export function undefinedIfMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
  return undefined;
}
