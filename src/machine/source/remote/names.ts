import { quoteArgv } from '../../../shell/quote.ts';
import type { Link } from './link.ts';
import { inGroups, isAbsolutePath, record, records } from './arguments.ts';

/** No fork: the shell's own patterns list a folder. One that matches nothing stands for itself, and is dropped. */
export const LIST_FUNCTIONS = `
fw_names() { [ "$1" != '*' ] && [ "$1" != '.*' ] || [ -e "$1" ] || [ -L "$1" ] || shift; IFS=/; fw_out="$fw_out/$*"; unset IFS; }
fw_list() { [ -r "$1" ] && cd -P "$1" && { fw_names *; fw_names .*; cd /; }; }`;

export async function listFolder(link: Link, folder: string): Promise<string[] | undefined> {
  if (!isAbsolutePath(folder)) return undefined;
  const { body, status } = await link.request(`fw_list ${quoteArgv([folder])}`);
  if (status !== 0) return undefined;
  const names = body.toString().split('/');
  return names.filter((name) => name !== '' && name !== '.' && name !== '..');
}

/** busybox's `readlink` takes one path, and a fork a path is too dear for a process's open files. */
export const SYMLINK_FUNCTIONS = `
fw_symlinks() {
  if [ $fw_flag = -c ]; then LC_ALL=C QUOTING_STYLE=literal stat -c '${record('%n')}${record('%N')}' "$@"
  else stat -f '${record('%N')}${record('%N -> %Y')}' "$@"; fi
}`;

export async function readLinks(link: Link, paths: readonly string[]): Promise<(string | undefined)[]> {
  const replies = await Promise.all(
    inGroups(paths).map((group) => link.request(`fw_out=$(fw_symlinks ${quoteArgv(group)})`)),
  );
  const lines = replies.flatMap(({ body }) => records(body));
  const targets = new Map<string, string>();
  for (let at = 0; at < lines.length; at += 2) {
    const [path = '', arrow = ''] = lines.slice(at, at + 2);
    targets.set(path, target(path, arrow));
  }
  return paths.map((path) => targets.get(path) || undefined);
}

/** Reads `link -> target`, or `'link' -> 'target'` from busybox and an old GNU. Anything else has no target. */
function target(path: string, arrow: string): string {
  return arrow.startsWith(path) ? arrow.slice(`${path} -> `.length) : arrow.slice(`'${path}' -> '`.length, -1);
}
