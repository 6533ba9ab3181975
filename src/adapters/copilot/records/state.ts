import type { Tokens } from '../../../session/events.ts';
import type { SeenRecords } from '../../shared/repeats.ts';
import type { TurnState } from '../../shared/turn.ts';

export interface CopilotState extends TurnState {
  /** A record from before this is a fork's copy of its parent's. */
  startedAt?: number;
  /** The latest process to open the session has said that it left. */
  exited?: boolean;
  main: Actor;
  /** The latest subagents. Their records lie in their parent's file, marked with their id. */
  subagents: Subagent[];
  calls: PendingCall[];
  /** The rows of the `todos` table. */
  todos: TodoRow[];
  hasTodoCalls?: boolean;
  seen: SeenRecords;
  /** The latest calls whose ends were written before their starts. */
  endedEarly: string[];
  /** What the latest exit gave. */
  totals: ModelTotals[];
  /** What the messages since that exit add up to. */
  run: { output: number; requests: number };
  /** Copilot's latest figure for the cost, and whether that has ceased to cover just this whole session. */
  costUsd?: number;
  hasPartialBill?: boolean;
  /** Each request has a record of its own usage, as in newer versions. */
  hasUsageRecords?: boolean;
}

export interface ModelTotals {
  model: string;
  tokens: Tokens;
  requests: number;
}

export interface Actor {
  /** Its latest message called no tool, so that the end of this step is the end of its turn. */
  answered?: boolean;
}

export interface Subagent extends Actor {
  id: string;
  title?: string;
  running: boolean;
}

/** A call with no result yet. */
export interface PendingCall {
  id: string;
  agentId?: string;
  /** Its output is a shell's. */
  isShell: boolean;
  /** Of the permission that it awaits. */
  requestId?: string;
  /** Of the shell in which it runs on after its tool returned. */
  shellId?: string;
  /** The call whose shell this one reads. */
  polls?: string;
  /** The SQL that it runs on the todo list. */
  query?: string;
}

export type TodoRow = Partial<Record<'id' | 'title' | 'status', string>>;

export function startState(): CopilotState {
  return {
    main: {},
    subagents: [],
    calls: [],
    todos: [],
    seen: { hashes: [] },
    endedEarly: [],
    totals: [],
    run: { output: 0, requests: 0 },
  };
}
