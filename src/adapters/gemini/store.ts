import type { Machine } from '../../machine/source/source.ts';
import { jsonDocument } from '../../store/document.ts';
import type { TranscriptName } from '../../store/files.ts';

/** A session's file is named for only this much of its id. */
export const SHORT_ID_LENGTH = 8;
const SESSION = /^tmp\/[^/]+\/chats\/session-[\dT-]{16}-(?:\d+-(?=.{8}\.))?([^/]+)\.json(l?)$/;
const SUBAGENT = /^tmp\/[^/]+\/chats\/([^/]+)\/([^/]+)\.json(l?)$/;
/** Older versions keep a session in one `.json` file. */
const OLDER_FORMAT = jsonDocument();

/** Where it keeps its sessions under `--sandbox` on a Mac, below the user's home. */
export const SANDBOXED_HOME = '.cache/.gemini';

export function home(user: Pick<Machine, 'home' | 'env'>): string {
  return `${user.env.GEMINI_CLI_HOME || user.home}/${user.env.SANDBOX === 'sandbox-exec' ? SANDBOXED_HOME : '.gemini'}`;
}

export function identify(path: string): TranscriptName | undefined {
  const [, id, lines] = SESSION.exec(path) ?? [];
  if (id !== undefined) return { id, format: lines ? undefined : OLDER_FORMAT };
  const [, parent, child, childLines] = SUBAGENT.exec(path) ?? [];
  return child === undefined
    ? undefined
    : { id: child, parent: parent?.slice(0, SHORT_ID_LENGTH), format: childLines ? undefined : OLDER_FORMAT };
}
