import { posix } from 'node:path';
import type { Machine } from '../../machine/source/source.ts';
import type { TranscriptName } from '../../store/files.ts';

const TRANSCRIPT = /^sessions\/[^/]+\/session_([^/]+)\/agents\/([^/]+)\/wire\.jsonl$/;

export function home(user: Pick<Machine, 'home' | 'env'>): string {
  return user.env.KIMI_CODE_HOME || `${user.home}/.kimi-code`;
}

/** Subagents are numbered afresh in each session. The number comes first, so that a prefix of the session's id names only it. */
export function identify(path: string): TranscriptName | undefined {
  const [, session, agent] = TRANSCRIPT.exec(path) ?? [];
  if (!session) return undefined;
  return agent === 'main' ? { id: session } : { id: `${agent}-${session}`, parent: session };
}

export function agentNameOf(transcript: string): string {
  return posix.basename(posix.dirname(transcript));
}

/** It has the session's folder and title. */
export function stateFileOf(transcript: string): string {
  return posix.join(transcript, '../../../state.json');
}
