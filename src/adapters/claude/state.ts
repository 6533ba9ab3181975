import { posix } from 'node:path';
import type { Meta, Todo, Tokens } from '../../session/events.ts';

export interface ClaudeState {
  id: string;
  /** The name of the transcript's folder, which encodes where the session runs. */
  folder: string;
  isSubagent: boolean;
  /** What was last reported, so that a record reports only what it changes. */
  meta: Meta;
  /** The shell's folder, which follows `cd`. */
  shellCwd?: string;
  /** The title is the user's own, and no generated one replaces it. */
  renamed?: boolean;
  /** The model that was chosen with its larger context window. */
  widened?: string;
  /** The latest records are a fork's copies of its parent's. */
  copying?: boolean;
  /** The time of the latest such copy. */
  copiedUntil?: number;
  inTurn?: boolean;
  /** The tokens counted so far for each of the latest messages. */
  counted: { id: string; tokens: Tokens }[];
  /** The latest calls that began. The record that says so can come before the call's own. */
  started: string[];
  tasks: (Todo & { id: string })[];
}

export function startState({ id, path }: { id: string; path: string }): ClaudeState {
  const isSubagent = posix.basename(path).startsWith('agent-');
  return { id, folder: posix.basename(posix.dirname(path)), isSubagent, meta: {}, counted: [], started: [], tasks: [] };
}

/** Appends to a list that holds only its latest `most` items. */
export function keepLatest<Item>(list: Item[], item: Item, most: number): void {
  if (list.push(item) > most) list.shift();
}
