import type { LineRange } from '../shell/command.ts';

/** Adapters turn each vendor's records into these events. Their text is complete; the fold clips what it keeps. */
export type SessionEvent = EventBody & {
  /** Epoch ms on the host's clock; absent where the record has no time. */
  at?: number;
  /** A fork's copy of its parent's event. It sets the last prompt, reply and plan, but adds to no count or total. */
  inherited?: boolean;
  /** Where the record lies. Set by the reader, not by adapters. */
  place?: Place;
};

type EventBody =
  | ({ kind: 'meta' } & Meta)
  /** This transcript continues the first `bytes` of the one called `name`: the session's `own`, or else a parent's. */
  | { kind: 'base'; name: string; bytes: number; own: boolean }
  | { kind: 'prompt' | 'reply'; text: string }
  /** A call that only changes the plan says so, since an audit leaves those out. */
  | { kind: 'call'; id: string; action: Action; asks?: Asks; reason?: string; isPlanUpdate?: boolean }
  /** The call was approved, or needed no approval, and is running. */
  | { kind: 'started'; id: string }
  /** Output of a call that is still running, as a poll returns it. The result carries only the rest. */
  | { kind: 'output'; id: string; output: string }
  /** `ranMs` is how long it ran, less any wait for approval, where the agent says. */
  | { kind: 'result'; id: string; outcome: Outcome; exitCode?: number; output: string; ranMs?: number }
  /** For agents that log their approval prompts. */
  | { kind: 'approval'; id: string; phase: 'asked' | 'resolved' }
  /** `contextTokens` is what is left, where the agent says. */
  | { kind: 'compaction'; contextTokens?: number }
  /** The size of the context, given apart from any request. */
  | { kind: 'context'; tokens: number }
  | { kind: 'plan'; todos: Todo[] }
  /** Tokens not reported before. `request` marks the first report of a model request, and gives its whole input. */
  | { kind: 'usage'; tokens: Tokens; model?: string; request?: { contextTokens: number }; billing?: Billing }
  | { kind: 'limits'; limits: RateLimit[] }
  /** The agent's own figure for the whole session so far. */
  | { kind: 'cost'; usd: number }
  | { kind: 'turn'; phase: TurnPhase; error?: string }
  /** A type of record that the adapter does not know. `doctor` lists them. */
  | { kind: 'unknown'; type: string }
  /** Bytes that the reader could not use. `warning` says why, where a count of bad lines would not. */
  | { kind: 'damage'; warning?: string };

export type EventOf<Kind extends SessionEvent['kind']> = SessionEvent & { kind: Kind };

export interface Place {
  /** Only for a record in a base, rather than in the session's own transcript. */
  path?: string;
  offset: number;
  length: number;
}

/** A later value replaces an earlier one; `undefined` replaces nothing. */
export interface Meta {
  /** Only where the file's name does not give the whole id. */
  id?: string;
  cwd?: string;
  model?: string;
  branch?: string;
  title?: string;
  /** The session that spawned this subagent. */
  parent?: string;
  forkedFrom?: string;
  /** The agent CLI's version. */
  version?: string;
  approvalMode?: string;
  contextWindow?: number;
  /** Run by a script, with nobody at a terminal. */
  headless?: boolean;
  /** The names of the tools that the model was offered. */
  tools?: string[];
}

export type Action =
  /** `command` is what a person would type, with no `bash -lc` around it. Paths are absolute or relative to the session's folder. */
  | { type: 'shell'; command: string; cwd?: string }
  | { type: 'read'; path: string; lines?: LineRange }
  | { type: 'edit'; changes: FileEdit[] }
  | { type: 'search'; query: string; path?: string }
  | { type: 'web'; mode: 'search' | 'fetch'; target: string }
  | { type: 'mcp'; server: string; tool: string; input: unknown }
  | { type: 'delegate'; task: string }
  /** Blocks the turn until it is answered. A question that does not block is a reply. */
  | { type: 'question'; questions: Question[] }
  /** A plan that blocks the turn until it is approved. */
  | { type: 'proposal'; text: string }
  | { type: 'other'; name: string; input: unknown };

export interface FileEdit {
  change: 'add' | 'update' | 'delete';
  path: string;
  movedTo?: string;
  /** Lines that open with `+`, `-`, a space or `@@`. */
  diff: string;
}

export interface Question {
  text: string;
  options: string[];
  /** What each option means. This and the rest are known only of a request that the agent's own channel lists. */
  descriptions?: string[];
  /** Several options may be chosen. */
  multiple?: boolean;
  /** The answer must not be shown or kept. */
  secret?: boolean;
}

/** How likely a call is to stop for approval. Absent where it cannot. */
export type Asks = 'likely' | 'possibly';
export type Outcome = 'ok' | 'failed' | 'declined';
export type TurnPhase = 'started' | 'completed' | 'interrupted' | 'failed';

export interface Todo {
  text: string;
  status: 'pending' | 'in_progress' | 'completed';
  /** On the last item of a list that was cut: the items that were left out. */
  standsFor?: { count: number; completed: number };
}

/** `input` includes `cached` and `cacheWrite`; `output` includes `reasoning`. What a vendor does not record is absent. */
export interface Tokens {
  input?: number;
  cached?: number;
  cacheWrite?: number;
  output?: number;
  reasoning?: number;
}

/** What sets the price of a `usage` event, besides its model, its tokens and its time. */
export interface Billing {
  /** The agent's own figure for these tokens. */
  usd?: number;
  /** The input of one request, which picks a long-context rate. By default, `request.contextTokens`. */
  promptTokens?: number;
  /** The part of `cacheWrite` that is kept for an hour, and not for five minutes. */
  cacheWrite1h?: number;
  /** `fast` is also called priority, and `flex` batch. */
  speed?: 'fast' | 'flex';
  usOnly?: boolean;
  webSearches?: number;
}

export interface RateLimit {
  usedPercent: number;
  windowMinutes?: number;
  resetsAt?: number;
}
