import type { Action, Asks, EventOf, Meta, Outcome, Place, RateLimit, Todo, Tokens, TurnPhase } from './events.ts';
import type { ReadLedger } from './reads/ledger.ts';
import type { OpenWait } from './waits.ts';

/** All that is kept of one transcript: plain JSON data of bounded size. Times are on the host's clock. */
export interface Session {
  meta: Meta;
  startedAt?: number;
  lastEventAt?: number;
  /** The latest turn. A prompt or a call opens one, so an adapter need only say when it ends. */
  turn?: Turn;
  lastPrompt?: string;
  lastReply?: string;
  todos: Todo[];
  /** Calls with no result yet, oldest first. One may outlive its turn. */
  openCalls: OpenCall[];
  /** Results that were written before their calls. */
  earlyResults: EarlyResult[];
  /** The latest entries, oldest first, of `entryCount` in all. */
  timeline: TimelineEntry[];
  entryCount: number;
  reads: ReadLedger;
  progress: WorkProgress;
  usage: Usage;
  recent?: RecentUsage;
  openWait?: OpenWait;
  /** The latest, oldest first. */
  milestones?: Milestone[];
  /** By absolute path. */
  changedFiles: Record<string, ChangedFile>;
  commits: Commit[];
  compactions: number;
  interruptions: number;
  badLines: number;
  /** What was left unread, and why: a cut archive, a line past the limit. */
  warning?: string;
  /** The limits of the fold that it has passed, such as `1,000 files changed`. */
  limitsPassed?: string[];
  unknownRecords: Record<string, number>;
}

interface Turn {
  phase: TurnPhase;
  /** Counts turns from 1. */
  number: number;
  /** When it entered this phase. */
  at?: number;
  /** When something was last said or done in it. */
  activeAt?: number;
  error?: string;
}

/** The last day of spending and the last hour of rate limits: enough for today's cost, and for a pace. */
export interface RecentUsage {
  quarters: UsageQuarter[];
  /** Oldest first. */
  limitSamples: LimitSample[];
}

type UsageQuarter = [start: number, tokens: number, usd: number, hasUnpriced: boolean];

export interface LimitSample {
  at: number;
  windows: RateLimit[];
}

/** An event that matters to someone who was not watching. */
export interface Milestone {
  kind: 'prompted' | 'finished' | 'interrupted' | 'failed' | 'waited';
  at: number;
  /** When a wait ended. */
  until?: number;
  text: string;
}

export interface OpenCall {
  id: string;
  action: Action;
  at?: number;
  /** The number of the turn that made it. */
  turn: number;
  asks?: Asks;
  reason?: string;
  isPlanUpdate?: boolean;
  /** What the transcript itself says: the agent is asking for approval, or the call is running. */
  stage?: 'asked' | 'started';
  /** Output returned by polls so far. */
  outputBytes: number;
}

/** What concerns are decided from. */
export interface WorkProgress {
  /** The turn's latest distinct failures and reads, the most recent last. */
  attempts: Attempt[];
  /** How many calls have finished. */
  calls: number;
  /** The latest run of tests or of a build. `turn` is the number of the turn that made it. */
  lastCheck?: { command: string; passed: boolean; at?: number; turn: number };
  /** The number of the turn in which the person last said something. Some agents' turns end and start again unprompted. */
  promptedTurn?: number;
  /** The files changed most recently, by edit tools or by commands, the latest last. */
  edits: { path: string; at: number }[];
  /** The question with which the latest reply ends, until anything else is said or done. */
  question?: string;
}

/** One call, however often it has been made. */
interface Attempt {
  key: string;
  subject: string;
  failed: boolean;
  /** Digests of the latest different results. Two or three may take turns, as when an edit is made and undone. */
  results: string[];
  /** How many times in a row it has given a result that it had given before, and when the first of those was. */
  repeats: number;
  repeatingSince?: number;
  /** The value of `calls` when it was last made. */
  lastCall: number;
}
/** `output` is clipped, and `outputBytes` is the size of the whole. */
export type EarlyResult = EventOf<'result'> & { outputBytes: number };

/** One line of the timeline. Its text is clipped, and `place` says where the whole record can be read. */
export interface TimelineEntry {
  kind: 'prompt' | 'reply' | 'compaction' | 'interrupted' | 'failed' | Action['type'];
  text: string;
  at?: number;
  place?: Place;
  call?: CallEntry;
}

export interface CallEntry {
  id: string;
  /** Absent while the call is open. */
  outcome?: Outcome;
  exitCode?: number;
  /** The first line that says what went wrong. */
  error?: string;
  /** When it began to run, after any approval. Absent if it may have waited, and the agent does not say how long. */
  startedAt?: number;
  endedAt?: number;
  resultPlace?: Place;
  added?: number;
  removed?: number;
}

export interface Usage {
  byModel: Record<string, ModelUsage>;
  /** The input of the latest request, or what a compaction has left since. */
  contextTokens?: number;
  limits?: { windows: RateLimit[]; at?: number };
  /** The agent's own figure, dropped once later usage outdates it. */
  costUsd?: number;
}

export interface ModelUsage {
  tokens: Tokens;
  /** The sum of its requests' costs, each at its own rates. */
  cost?: Cost;
  /** Some of the tokens have no price. */
  isUnpriced?: boolean;
}

export interface Cost {
  usd: number;
  /** From a price list, not from the agent. */
  estimated: boolean;
}

interface ChangedFile {
  change: 'add' | 'update' | 'delete';
  movedTo?: string;
  added: number;
  removed: number;
}

interface Commit {
  hash: string;
  subject: string;
}
