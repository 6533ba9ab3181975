import { posix } from 'node:path';
import type { Meta, Todo, Tokens } from '../../../session/events.ts';
import type { SeenRecords } from '../../shared/repeats.ts';
import type { TurnState } from '../../shared/turn.ts';

export interface ClaudeState extends TurnState {
  id: string;
  /** The name of the transcript's folder, which encodes where the session runs. */
  folder: string;
  isSubagent: boolean;
  /** `/clear` began it, which then is its first record. */
  followsClear?: boolean;
  /** Its work has gone on under another id, and nothing has been said here since. */
  isContinued?: boolean;
  /** What was last reported, so that a record reports only what it changes. */
  meta: Meta;
  /** The shell's folder, which follows `cd`. */
  shellCwd?: string;
  /** The title is the user's own, and no generated one replaces it. */
  hasCustomTitle?: boolean;
  /** The model that was chosen with its larger context window. */
  wideWindowModel?: string;
  /** A user, assistant or system record has been read. */
  hasConversation?: boolean;
  /** In a fork, the first prompt that is not a copy. It is cleared once that prompt is read. */
  firstOwnPrompt?: { uuid: string; at: number };
  hasOwnReply?: boolean;
  /** Some of the model's replies were a fork's copies. */
  forked?: boolean;
  /** The latest records are a fork's copies of its parent's. */
  copying?: boolean;
  /** The time of the latest such copy. */
  copiedUntil?: number;
  /** The tokens counted so far for each of the latest messages. */
  counted: CountedMessage[];
  seen: SeenRecords;
  /** All the output counted so far, and Claude Code's latest figure for the cost. */
  outputTokens: number;
  costUsd?: number;
  /** The latest calls that began. The record that says so can come before the call's own. */
  started: string[];
  tasks: (Todo & { id: string })[];
  taskCalls: TaskCall[];
  /** The latest results about tasks whose calls have not been read. */
  taskResults: TaskResult[];
}

export interface CountedMessage {
  key: string | undefined;
  tokens: Tokens;
  extraSteps: number;
  webSearches?: number;
}

export interface TaskResult {
  callId: string | undefined;
  failed: boolean;
  /** The id and subject of the task that the call made. */
  taskId?: string;
  subject?: string;
}

/** A call, as yet unanswered, that changes the task `taskId` or else makes one. */
export interface TaskCall {
  id: string;
  taskId?: string;
  subject?: string;
  status?: string;
}

export function startState({ id, path }: { id: string; path: string }): ClaudeState {
  const isSubagent = posix.basename(path).startsWith('agent-');
  return {
    id,
    folder: posix.basename(posix.dirname(path)),
    isSubagent,
    meta: {},
    counted: [],
    seen: { hashes: [] },
    outputTokens: 0,
    started: [],
    tasks: [],
    taskCalls: [],
    taskResults: [],
  };
}
