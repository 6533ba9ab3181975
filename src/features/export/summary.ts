import { costOf, type Cost } from '../../session/pricing/cost.ts';
import type { Todo, Tokens } from '../../session/events.ts';
import type { Session } from '../../session/session.ts';
import { totalTokens } from '../../session/usage.ts';

/** How a record ends. */
export interface Summary {
  reply: string;
  /** Absent for a transcript whose last turn was interrupted or is still running. */
  exitReason?: 'success' | 'timeout' | 'error_api' | `exit_code_${number}`;
  error?: string;
  turns: number;
  todos: Todo[];
  durationMs?: number;
  /** Only of a job that we ran. */
  timing?: { firstResponseMs?: number; longestSilenceMs: number };
  tokens?: Tokens;
  cost?: Cost;
}

export function summarise(session: Session, reply: string): Summary {
  const { turn, todos, usage, startedAt, lastEventAt } = session;
  return {
    reply,
    ...(turn?.phase === 'completed' && { exitReason: 'success' }),
    ...(turn?.phase === 'failed' && { exitReason: 'error_api', error: turn.error }),
    turns: turn?.number ?? 0,
    todos,
    durationMs: startedAt === undefined || lastEventAt === undefined ? undefined : lastEventAt - startedAt,
    tokens: totalTokens(usage),
    cost: costOf(usage),
  };
}
