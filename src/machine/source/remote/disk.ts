import { constants } from 'node:fs';
import { quoteArgv } from '../../../shell/quote.ts';
import { isBelow } from '../file-list.ts';
import { readError } from '../source.ts';
import { ancestorsOf, forbiddenFolder, isFolder, type FolderInfo, type PathInfo, type Tree } from '../walk.ts';
import { inGroups, record, records } from './arguments.ts';
import type { Link } from './link.ts';
import { listFolder } from './names.ts';

/**
 * GNU and busybox share one `stat`, which has the fraction of a second only in `%y` and `%z`. BSD and macOS have another.
 */
export const DISK_FUNCTIONS = `
if stat -c %i / >/dev/null; then
  fw_flag=-c fw_format='${record('%f %u %s %d %i %Y %Z|%y|%z|%n')}'
else
  fw_flag=-f fw_format='${record('%Xp %u %z %d %i %m %c|%Fm|%Fc|%N')}'
fi
fw_stat() { export LC_ALL=C TZ=UTC0; exec stat -L $fw_flag "$fw_format" "$@"; }
fw_inspect() { for fw_path do [ -e "$fw_path" ] && { fw_out=$(fw_stat "$@"); return; }; done; }
fw_find() { export LC_ALL=C TZ=UTC0; exec find -H "$@" -exec stat $fw_flag "$fw_format" {} +; }
fw_listable() { for fw_path do [ -r "$fw_path" ] && [ -x "$fw_path" ]; fw_out=$fw_out$?; done; }
fw_reachable() {
  for fw_path do
    while [ "$fw_path" ] && [ ! -e "$fw_path" ]; do fw_path=\${fw_path%/*}; done
    [ ! -d "$fw_path" ] || [ -x "$fw_path" ]; fw_out=$fw_out$?
  done
}`;

const ENTRY = /^([\da-f]+) (\d+) (\d+) (-?\d+) (\d+) (-?\d+) (-?\d+)\|([^|]*)\|([^|]*)\|(.*)$/is;

/** What a `stat` or a `find` came upon, by path. */
export type StatListing = Map<string, (PathInfo & { mayBeClosed?: boolean }) | 'link'>;

/** Follows symlinks. Like `findCommand`, it replaces the shell that runs it, which saves a fork: run it in a subshell. */
export function statCommand(paths: readonly string[]): string {
  return `fw_stat ${quoteArgv(paths)}`;
}

/** Lists what passes `tests` below the folders. */
export function findCommand(folders: readonly string[], tests: readonly string[] = []): string {
  return `fw_find ${quoteArgv([...folders, '-mindepth', '1', ...tests])}`;
}

export function parseListing(body: Buffer, uid: number): StatListing {
  const listing: StatListing = new Map();
  const milliseconds = (seconds = '', text = ''): number =>
    Number(seconds) * 1000 + Number(/\.(\d{3})/.exec(text)?.[1] ?? 0);
  for (const text of records(body)) {
    const [, hex = '', owner, size, device, inode = '', mtime, ctime, mtimeText, ctimeText, path = ''] =
      ENTRY.exec(text) ?? [];
    const [mode, changedAt] = [Number.parseInt(hex, 16), milliseconds(ctime, ctimeText)];
    const kind = mode & constants.S_IFMT;
    if (kind === constants.S_IFLNK) listing.set(path, 'link');
    if (kind === constants.S_IFREG)
      listing.set(path, { path, size: Number(size), modifiedAt: milliseconds(mtime, mtimeText), changedAt, inode });
    if (kind !== constants.S_IFDIR) continue;
    const [id, needed] = [`${device}:${inode}`, Number(owner) === uid ? 0o500 : 0o005];
    listing.set(path, { path, id, version: `${id}:${ctimeText}`, changedAt, mayBeClosed: (mode & needed) !== needed });
  }
  return listing;
}

export function infoIn(listing: StatListing, path: string): PathInfo | undefined {
  const found = listing.get(path);
  return found === 'link' ? undefined : found;
}

export async function inspect(link: Link, uid: number, paths: readonly string[]): Promise<(PathInfo | undefined)[]> {
  const replies = await Promise.all(inGroups(paths).map((group) => link.request(`fw_inspect ${quoteArgv(group)}`)));
  const listing = parseListing(Buffer.concat(replies.map(({ body }) => body)), uid);
  return paths.map((path) => infoIn(listing, path));
}

/**
 * `Disk.scan`. Even told to prune a mount point, `find` stats it. So in a folder with a dead mount below it, every name
 * is listed as a link, and left for the walk to follow one by one.
 */
export async function scan(
  link: Link,
  uid: number,
  tops: readonly string[],
  deadMounts: readonly string[],
): Promise<Tree[]> {
  const unsafe = tops.filter((top) => deadMounts.some((mount) => isBelow(top, mount)));
  // As bytes, a long listing flows while `find` still runs, which shows that the host is alive.
  const found = inGroups(tops.filter((top) => !unsafe.includes(top))).map((group) =>
    link.requestBytes(findCommand(group)),
  );
  const [infos, forbidden, names, ...bodies] = await Promise.all([
    inspect(link, uid, tops),
    pathsFailing(link, 'fw_reachable', tops),
    Promise.all(unsafe.map((top) => listFolder(link, top))),
    ...found,
  ]);
  const listing = parseListing(Buffer.concat(bodies), uid);
  for (const [index, top] of unsafe.entries())
    for (const name of names[index] ?? []) listing.set(`${top}/${name}`, 'link');

  const trees = new Map<string, Tree>();
  for (const [index, top] of tops.entries()) {
    const info = infos[index] ?? (forbidden.has(top) ? forbiddenFolder(top) : undefined);
    trees.set(top, { files: info && !isFolder(info) ? [info] : [], folders: isFolder(info) ? [info] : [], links: [] });
  }
  for (const [path, info] of listing) {
    for (const tree of ancestorsOf(path).map((above) => trees.get(above))) {
      if (!tree || tree.folders.length === 0) continue;
      if (info === 'link') tree.links.push(path);
      else if (isFolder(info)) tree.folders.push(info);
      else tree.files.push(info);
    }
  }
  const all = [...trees.values()];
  for (const { folders } of all) folders.sort((a, b) => a.path.length - b.path.length);
  await markClosed(
    link,
    all.flatMap(({ folders }) => folders).filter((folder) => 'mayBeClosed' in folder && folder.mayBeClosed),
  );
  return tops.map((top) => trees.get(top) as Tree);
}

/** Permission bits do not settle it, for root or with groups and ACLs, so the shell is asked about the doubtful ones. */
async function markClosed(link: Link, folders: readonly FolderInfo[]): Promise<void> {
  const paths = folders.map(({ path }) => path);
  const closed = await pathsFailing(link, 'fw_listable', paths);
  for (const folder of folders) if (closed.has(folder.path)) folder.problem = readError('EACCES').message;
}

/** `test` is a shell function that gives one digit for each path: its status. */
async function pathsFailing(link: Link, test: string, paths: readonly string[]): Promise<Set<string>> {
  const groups = inGroups(paths);
  const replies = await Promise.all(groups.map((group) => link.request(`${test} ${quoteArgv(group)}`)));
  const statuses = replies.map(({ body }) => body.toString()).join('');
  return new Set(groups.flat().filter((_, index) => statuses[index] !== '0'));
}
