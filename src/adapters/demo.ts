import type { Process } from '../machine/processes/inspector.ts';
import type { Todo } from '../session/events.ts';

/** How a vendor's agent would have recorded the demo's made-up sessions. */
export interface Demo {
  /** The names of the stories that it plays. */
  roles: readonly string[];
  /** A later call for the same session gives transcripts that begin as the earlier ones did. */
  render(take: Take): Footprint;
}

/** A made-up session, so far. */
export interface Take {
  id: string;
  /** The agent's home. */
  home: string;
  cwd: string;
  branch: string;
  title?: string;
  /** The session that spawned this subagent, and the call that did. */
  parent?: { id: string; callId: string };
  /** The agent's process, which has ended if `activity` is `exited`. */
  process: Pick<Process, 'pid' | 'startedAt' | 'startTicks'>;
  beats: readonly Beat[];
  activity: 'working' | 'blocked' | 'resting' | 'exited';
  /** The call that asks or runs now. */
  open?: Tool;
  /** The time of the latest beat. */
  at: number;
}

export type Deed =
  /** A reply ends the turn, and so does a usage limit. */
  | { kind: 'prompt' | 'remark' | 'reply'; text: string }
  | { kind: 'limit' | 'compaction' }
  | { kind: 'plan'; todos: Todo[] }
  | { kind: 'call' | 'approval'; tool: Tool }
  | { kind: 'result'; tool: Tool; output: string; exitCode: number };

/** The beats of one call share an `id`. */
export type Beat = Deed & { id: string; at: number; contextTokens: number };

/** `asks` stops it for a person. Paths are relative to the session's folder. */
export type Tool = { asks?: boolean } & (
  | { type: 'run'; command: string; reason?: string }
  | { type: 'read'; path: string; first: number; last: number }
  | { type: 'edit'; path: string; before: string; after: string }
  | { type: 'question'; question: string; options: string[] }
  | { type: 'proposal'; plan: string }
  | { type: 'delegate'; task: string }
);

/** What the session leaves on its machine. Paths are absolute. */
export interface Footprint {
  files: Record<string, string>;
  paneTitle?: string;
  /** A file that the agent keeps open and locked while it runs. */
  holds?: string;
  /** The process of the command that is running. */
  command?: { argv: string[]; env?: Record<string, string> };
}

export function jsonLines(records: readonly object[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

export function isoTime(at: number): string {
  return new Date(at).toISOString();
}
