import type { Choice } from '../../src/session/reply.ts';
import { KeyRhythm, RequestExposure } from './guards.ts';

/** What answering remembers from key to key. None of it is drawn. */
export class AnswerMemory {
  readonly exposure = new RequestExposure();
  readonly rhythm = new KeyRhythm();
  /** The requests whose answers are on their way or have arrived. Their rows may take a moment to change. */
  readonly answered = new Set<string>();
  /** Replies that were put aside or refused, by session key for a prompt and by answer id for an answer. */
  readonly drafts = new Map<string, string>();
}

/** A page that shows one request in full. */
export interface RequestPageState {
  sessionKey: string;
  answerId: string;
  /** The answers to its questions so far. The page shows the next one. */
  choices: readonly Choice[];
  /** The option that the cursor is on, counted from 0. One past the last is the user's own words. */
  cursor: number;
  /** The options that are ticked, counted from 1, where several may be chosen. */
  ticked: readonly number[];
}
