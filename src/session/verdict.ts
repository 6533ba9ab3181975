import type { Action } from './events.ts';

export type State = 'waiting' | 'error' | 'active' | 'idle' | 'done';

export interface Verdict {
  state: State;
  certain: boolean;
  /** One plain sentence, free of transcript text. */
  evidence: string;
  since?: number;
  /** What a `waiting` session asks for. */
  request?: Request;
  /** What an `active` session runs; absent while the model thinks. */
  running?: Action;
  /** Why the last turn failed, or why the file cannot be read. */
  error?: string;
}

export interface Request {
  kind: 'approve' | 'answer' | 'plan';
  /** The same for as long as the same thing is asked. */
  id: string;
  action?: Action;
  /** The agent's reason for the action, or the words of a dialog that has none. */
  reason?: string;
  /** Whatever else an approval would cover, one `name: value` each. */
  details?: string[];
  /** Names it to the agent's own channel, and stands for no other request. Absent unless it can be answered from here. */
  answerId?: string;
}
