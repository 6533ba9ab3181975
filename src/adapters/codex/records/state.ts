import type { Action, Todo, Tokens } from '../../../session/events.ts';
import type { Json } from '../../../store/json.ts';
import type { SeenRecords } from '../../shared/repeats.ts';
import { isReverted } from '../store.ts';
import type { CallEnding } from './outputs.ts';

/** What one record of a rollout needs to know of those before it. */
export interface Rollout {
  id: string;
  reverted: boolean;
  /** Its first record has been read. Until then, a call that is not known may lie earlier in the file. */
  opened?: boolean;
  history?: CopiedHistory;
  /** Codex's `paginated` history mode, in which an `item_completed` record follows every call. */
  paginated?: boolean;
  /** Its events hold the prompts, free of injected context. */
  promptsInEvents?: boolean;
  /** Its events hold the replies, free of summaries. */
  repliesInEvents?: boolean;
  /** It says when a turn ends. */
  recordsTurnEnds?: boolean;
  /** The automatic reviewer's thread, whose prompts no person wrote. */
  isReviewer?: boolean;
  /** It asked a question that does not block. The terminal's title then asks for action though nothing waits. */
  askedInPassing?: boolean;
  settings: ThreadSettings;
  turn: TurnProgress;
  usage: UsageProgress;
  calls: TrackedCall[];
  cells: Cell[];
  polls: Poll[];
  seen: SeenRecords;
  /** The latest outputs that were written before their calls. */
  earlyOutputs: Json[];
  /** Numbers the items that have no id. */
  itemsWithoutId?: number;
  /** The last message or web search, which a record of another kind may be about to repeat. */
  lastText?: { of: 'prompt' | 'reply' | 'search-item' | 'search-call'; text: string };
}

/** How to tell the records that came from another thread. */
export interface CopiedHistory {
  bornAt?: number;
  /** A subagent's own records start here. */
  ownOrdinal?: number;
  /** While a fork's copy of its parent is being read, the time of the last copied record. */
  copiedAt?: number;
  /** Its past is in another file. */
  isInOtherFile?: boolean;
}

export interface ThreadSettings {
  cwd?: string;
  policy?: string;
  sandbox?: string;
  /** Who answers approvals: `user`, or the automatic reviewer. */
  reviewer?: string;
  headless?: boolean;
  /** `priority` or `fast` in fast mode, `flex`, or `default`. */
  serviceTier?: string;
  /** It began in a process of its own, not in the daemon. */
  bornAlone?: boolean;
  dynamicTools?: string[];
}

interface TurnProgress {
  id?: string;
  previousId?: string;
  ended?: boolean;
  replied?: boolean;
  /** It holds a plan, so the terminal will ask whether to implement it. */
  proposed?: boolean;
  error?: string;
}

interface UsageProgress {
  /** The thread's running total at the last count. */
  total?: Tokens;
  contextWindow?: number;
  /** The latest request was reported by a record of its own, which the next count repeats. */
  reported?: boolean;
  /** The model has answered in this file. */
  answered?: boolean;
  /** When the window that is used up resets. */
  exhaustedUntil?: number;
}

/** A call, for as long as another record may describe it. */
export interface TrackedCall {
  id: string;
  type: Action['type'];
  /** The cell that makes it. Its item has an unrelated id, and is known by `key` and `cwd`. */
  cell?: string;
  key?: string;
  cwd?: string;
  /** Its cell may wait for any time before it makes this call. */
  delayed?: boolean;
  /** Its cell stops waiting for it after this many ms. */
  yieldsAfter?: number;
  /** The number by which polls name its process. */
  process?: string;
  /** The record that answers it, or a poll of it, has yet to come. */
  answerDue?: boolean;
  /** How much of its output has been reported. */
  shown?: number;
  /** The plan that its cell sets next. */
  nextPlan?: Todo[];
  /** Its item says "declined". Only the next record shows whether a person or Codex itself refused. */
  refused?: boolean;
  /** The ending that its item gave, used if the turn ends before the output is sent to the model. */
  unanswered?: CallEnding;
  hasItem?: boolean;
  /** Its item came first, and the model's request may still follow. */
  isUnrequested?: boolean;
  settled?: boolean;
  /** How long its item says that it ran. */
  ranMs?: number;
  threw?: boolean;
}

/** A script that the model runs to call tools (Codex's `exec` tool), and that has not ended. */
export interface Cell {
  id: string;
  /** The number by which `wait` names it. */
  handle?: string;
  /** For each command or poll in it, in order, the call whose output that returns. */
  outputOrder: string[];
  /** It may make calls that could not be read from its source. */
  opaque: boolean;
  /** Of the calls that it makes only on some condition, the first that is likely to ask. */
  perhaps?: Action;
}

/** A call that does no work itself, such as `wait` or `write_stdin`. Its output belongs to the call that it polls. */
export interface Poll {
  id: string;
  process?: string;
  cell?: string;
  /** It sends the process input, which can need approval. */
  types?: boolean;
}

export function openRollout({ id, path }: { id: string; path: string }): Rollout {
  return {
    id,
    reverted: isReverted(path),
    settings: {},
    turn: {},
    usage: {},
    calls: [],
    cells: [],
    polls: [],
    seen: { hashes: [] },
    earlyOutputs: [],
  };
}
