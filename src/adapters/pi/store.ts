import type { Machine } from '../../machine/source/source.ts';
import type { TranscriptName } from '../../store/files.ts';

/** In a folder of the user's choice, the sessions are not sorted into one for each project. */
const TRANSCRIPT = /^sessions\/([^/]+\/)?[^/]+\.jsonl$/;

export function home(user: Pick<Machine, 'home' | 'env'>): string {
  return (user.env.PI_CODING_AGENT_DIR || '~/.pi/agent').replace(/^~(?=\/|$)/, user.home);
}

/** A session's file is called `<time>_<id>.jsonl`. */
export function idInPath(path: string): string | undefined {
  return /(?:^|\/)\d{4}-[\dTZ-]+_([^/]+)\.jsonl$/.exec(path)?.[1];
}

export function identify(path: string): TranscriptName | undefined {
  const id = TRANSCRIPT.test(path) ? idInPath(path) : undefined;
  return id ? { id } : undefined;
}
