import type { Machine } from '../../machine/source/source.ts';
import type { TranscriptName } from '../../store/files.ts';

const TRANSCRIPT = /^sessions\/[^/]+\/([^/]+)\/updates\.jsonl$/;

export function home(user: Pick<Machine, 'home' | 'env'>): string {
  return user.env.GROK_HOME || `${user.home}/.grok`;
}

export function identify(path: string): TranscriptName | undefined {
  const id = TRANSCRIPT.exec(path)?.[1];
  return id === undefined ? undefined : { id };
}
