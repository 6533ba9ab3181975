import type { Machine } from '../../machine/source/source.ts';
import type { TranscriptName } from '../../store/files.ts';

const TRANSCRIPT = /^session-state\/([^/]+)\/events\.jsonl$/;

export function home(user: Pick<Machine, 'home' | 'env'>): string {
  return user.env.COPILOT_HOME || `${user.home}/.copilot`;
}

export function identify(path: string): TranscriptName | undefined {
  const id = TRANSCRIPT.exec(path)?.[1];
  return id ? { id } : undefined;
}
