import type { Process } from '../machine/processes/inspector.ts';
import type { Todo } from '../session/events.ts';

/** How a vendor's agent would have recorded the demo's made-up sessions. */
export interface Demo {
  /** The names of the stories in features/demo/stories that run under this vendor. */
  stories: readonly string[];
  /** A later call for the same session gives transcripts that begin as the earlier ones did. */
  render(session: DemoSession): DemoTraces;
}

/** A made-up session, so far. */
export interface DemoSession {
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
  steps: readonly PlayedStep[];
  activity: 'working' | 'blocked' | 'resting' | 'exited';
  /** The call that asks or runs now. */
  open?: DemoTool;
  /** The time of the latest step. */
  at: number;
}

export type DemoStep =
  /** A reply ends the turn, and so does a usage limit. */
  | { kind: 'prompt' | 'remark' | 'reply'; text: string }
  | { kind: 'limit' | 'compaction' }
  | { kind: 'plan'; todos: Todo[] }
  | { kind: 'call' | 'approval'; tool: DemoTool }
  | { kind: 'result'; tool: DemoTool; output: string; exitCode: number };

/** The steps of one call share an `id`. */
export type PlayedStep = DemoStep & { id: string; at: number; contextTokens: number };

/** `asks` stops it for a person. Paths are relative to the session's folder. */
export type DemoTool = { asks?: boolean } & (
  | { type: 'run'; command: string; reason?: string }
  | { type: 'read'; path: string; first: number; last: number }
  | { type: 'edit'; path: string; before: string; after: string }
  | { type: 'question'; question: string; options: string[] }
  | { type: 'proposal'; plan: string }
  | { type: 'delegate'; task: string }
);

/** What the session leaves on its machine. Paths are absolute. */
export interface DemoTraces {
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
