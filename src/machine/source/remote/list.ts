import { quoteArgv } from '../../../shell/quote.ts';
import type { Link } from './link.ts';
import { isUsable } from './words.ts';

/** No fork: the shell's own patterns list a folder. One that matches nothing stands for itself, and is dropped. */
export const LIST_FUNCTIONS = `
fw_names() { [ -e "$1" ] || [ -L "$1" ] || shift; printf '%s/' "$@"; }
fw_list() { [ -r "$1" ] && cd -P "$1" && { fw_names *; fw_names .*; cd /; }; }`;

export function list(link: Link, folders: readonly string[]): Promise<(string[] | undefined)[]> {
  return Promise.all(folders.map((folder) => listOne(link, folder)));
}

async function listOne(link: Link, folder: string): Promise<string[] | undefined> {
  if (!isUsable(folder)) return undefined;
  const { body, status } = await link.ask(`fw_list ${quoteArgv([folder])}`);
  if (status !== 0) return undefined;
  const names = body.toString().split('/');
  return names.filter((name) => name !== '' && name !== '.' && name !== '..');
}
