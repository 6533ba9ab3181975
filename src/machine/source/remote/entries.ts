import { constants } from 'node:fs';
import { quoteArgv } from '../../../shell/quote.ts';
import { isBelow } from '../file-list.ts';
import type { FileInfo } from '../source.ts';
import type { Link } from './link.ts';
import { inGroups, isAbsolutePath, record, records } from './arguments.ts';

// `find -L` on busybox goes round a symlink loop, so this follows links itself, and skips one that leads upward.
const WALK = `for path do
  shift
  above=$path
  while [ "$above" ]; do
    above=\${above%/*}
    [ "$path" -ef "$above/" ] && continue 2
  done
  [ -e "$path" ] && set -- "$@" "$path"
done
[ $# = 0 ] || exec find -H "$@" -type l -exec sh -c 'eval "$fw_walk"' sh {} + -o $fw_only -exec stat -L $fw_flag "$fw_format" {} +`;

/** GNU and busybox share one `stat`, which has the fraction of a second only in `%y`. BSD and macOS have another. */
export const ENTRY_FUNCTIONS = `
if stat -c %i / >/dev/null; then
  fw_flag=-c fw_format='${record('%f %s %i %Y %y|%n')}'
else
  fw_flag=-f fw_format='${record('%Xp %z %i %m %Fm|%N')}'
fi
fw_walk=${quoteArgv([WALK])}
fw_stat() { export LC_ALL=C TZ=UTC0; exec stat -L $fw_flag "$fw_format" "$@"; }
fw_stat_any() { for fw_path do [ -f "$fw_path" ] && { (fw_stat "$@"); return; }; done; }
fw_find() { fw_only=$1; shift; export LC_ALL=C TZ=UTC0 fw_walk fw_only fw_flag fw_format; eval "$fw_walk"; }`;

const ENTRY = /^([\da-f]+) (\d+) (\d+) (-?\d+) [^|.]*(?:\.(\d{3}))?[^|]*\|(.*)$/is;

/** The regular files and the folders that a `stat` or a `find` came upon, by path. */
export interface Entries {
  files: Map<string, FileInfo>;
  folders: Map<string, FileInfo>;
}

/** These commands replace the shell that runs them, which saves a fork: run them in a subshell. */
export function statCommand(paths: readonly string[]): string {
  return `fw_stat ${quoteArgv(paths)}`;
}

export function findCommand(folders: readonly string[], test = ''): string {
  return `fw_find ${quoteArgv([test, ...folders.filter(isAbsolutePath).map(withoutFinalSlash)])}`;
}

export function parseEntries(body: Buffer): Entries {
  const entries: Entries = { files: new Map(), folders: new Map() };
  for (const text of records(body)) {
    const [, mode = '', size, inode = '', seconds, ms = 0, path = ''] = ENTRY.exec(text) ?? [];
    const entry = { path, size: Number(size), modifiedAt: Number(seconds) * 1000 + Number(ms), inode };
    const kind = Number.parseInt(mode, 16) & constants.S_IFMT;
    if (kind === constants.S_IFREG) entries.files.set(path, entry);
    if (kind === constants.S_IFDIR) entries.folders.set(path, entry);
  }
  return entries;
}

export async function stat(link: Link, paths: readonly string[]): Promise<(FileInfo | undefined)[]> {
  const replies = await Promise.all(inGroups(paths).map((group) => link.request(`fw_stat_any ${quoteArgv(group)}`)));
  const { files } = parseEntries(Buffer.concat(replies.map(({ body }) => body)));
  return paths.map((path) => files.get(path));
}

export async function findAll(link: Link, folders: readonly string[]): Promise<Entries> {
  const replies = await Promise.all(inGroups(folders).map((group) => link.request(`(${findCommand(group)})`)));
  return parseEntries(Buffer.concat(replies.map(({ body }) => body)));
}

export function filesBelow(folder: string, { files, folders }: Entries): FileInfo[] | undefined {
  if (!folders.has(withoutFinalSlash(folder))) return undefined;
  return [...files.values()].filter((file) => isBelow(folder, file.path));
}

export function withoutFinalSlash(folder: string): string {
  return folder.replace(/(?<=.)\/+$/s, '');
}
