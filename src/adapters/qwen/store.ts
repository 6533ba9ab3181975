import type { Machine } from '../../machine/source/source.ts';
import type { TranscriptName } from '../../store/files.ts';

const TRANSCRIPT = /^projects\/[^/]+\/(?:chats\/([^/.]+)|subagents\/([^/]+)\/agent-([^/]+))\.jsonl$/;

export function home(user: Pick<Machine, 'home' | 'env'>): string {
  return (user.env.QWEN_HOME || '~/.qwen').replace(/^~(?=\/|$)/, user.home);
}

/** A subagent's own id comes from its call's, which some providers repeat in every session. */
export function identify(path: string): TranscriptName | undefined {
  const [, id, parent, subagent] = TRANSCRIPT.exec(path) ?? [];
  if (parent) return { id: `${subagent}-${parent}`, parent };
  return id ? { id } : undefined;
}

/** A subagent's task, model and fate are in a file beside its transcript. A main session has none. */
export function subagentMetaOf(transcript: string): string | undefined {
  return /\/agent-[^/]+$/.test(transcript) ? transcript.replace(/\.jsonl$/, '.meta.json') : undefined;
}
