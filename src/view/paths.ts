import type { HostState } from '../session/state.ts';
import { cut, firstFitting, span, type Line } from './line.ts';

const MAX_FOLDERS = 8;

/** A path as its user would type it: from `~`, and after the host's name if that is another machine. */
export function located(path: string, host: Pick<HostState, 'name' | 'userHome'> | undefined): string {
  const home = host?.userHome;
  const short = home && (path === home || path.startsWith(`${home}/`)) ? `~${path.slice(home.length)}` : path;
  return host && host.name !== 'local' ? `${host.name}:${short}` : short;
}

/** A path in at most `width` cells. Its leading folders go first, since its end says most. */
export function pathLine(path: string, width: number): Line {
  const parts = path.split('/').slice(-MAX_FOLDERS);
  const shorter = parts.slice(1).map((_, dropped) => `…/${parts.slice(dropped + 1).join('/')}`);
  const choices = [path, ...shorter].map((text) => [span(text)]);
  return cut(firstFitting(choices, width), width);
}
