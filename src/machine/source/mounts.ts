/** The file systems whose every call waits on a server, a daemon or a virtual machine's host, for ever if that has gone. */
const STALLING_TYPES =
  /^(fuse(\..*)?|(mac|osx)fuse.*|nfs4?|cifs|smb(3|fs)|afpfs|webdav|davfs|9p|virtiofs|vboxsf|prl_fs|fakeowner|ceph|afs|lustre|gpfs|beegfs|autofs)$/;
/** `server:/x /mnt/x nfs4 rw 0 0`, from Linux's `/proc/self/mounts`, which writes a space as `\040`. */
const LINUX_LINE = /^\S+ (\/\S*) (\S+) \S+ \d+ \d+$/;
/** `//me@nas/x on /Volumes/x (smbfs, nodev)`, from the `mount` of macOS and the BSDs. */
const BSD_LINE = /^.+? on (\/.*) \(([^,)]+)[,)]/;
/** If the root has stalled, nothing runs at all. Below the others no agent keeps anything. */
const IGNORED_MOUNTS = /^\/($|(proc|sys|dev)\/)/;

/** The type of each mount that can stall, by its path. */
export function parseStallingMounts(table: string): Map<string, string> {
  const mounts = new Map<string, string>();
  for (const line of table.split('\n')) {
    const [, escaped = '', type = ''] = LINUX_LINE.exec(line) ?? BSD_LINE.exec(line) ?? [];
    if (!STALLING_TYPES.test(type)) continue;
    const path = escaped.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
    if (!IGNORED_MOUNTS.test(path)) mounts.set(path, type);
  }
  return mounts;
}

/** A name that no cache has seen, so that asking for it must reach the mount's server. */
export function unseenPathIn(mount: string): string {
  return `${mount}/.fleetwatch-${Math.random().toString(36).slice(2)}`;
}

/** Answers each item by one of two batch calls, which run at once, and keeps the order. */
export async function split<Item, Result>(
  items: readonly Item[],
  isSpecial: readonly boolean[],
  usual: (items: readonly Item[]) => Promise<Result[]>,
  special: (items: readonly Item[]) => Promise<Result[]>,
): Promise<Result[]> {
  if (!isSpecial.includes(true)) return usual(items);
  const those = (wanted: boolean): Item[] => items.filter((_, index) => isSpecial[index] === wanted);
  const [usuals, specials] = await Promise.all([usual(those(false)), special(those(true))]);
  let [nextUsual, nextSpecial] = [0, 0];
  return isSpecial.map((flag) => (flag ? specials[nextSpecial++] : usuals[nextUsual++]) as Result);
}
