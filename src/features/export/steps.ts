import { isEarlyResultOf, MAX_EARLY_RESULTS } from '../../session/calls.ts';
import type { Action, EventOf, Meta, Outcome, SessionEvent, Todo, Tokens } from '../../session/events.ts';
import { applyEvent, emptySession, mergeMeta } from '../../session/fold.ts';
import { costOf } from '../../session/pricing/cost.ts';
import type { Cost, Session } from '../../session/session.ts';
import { totalTokens } from '../../session/usage.ts';

/** One item of an export, whatever its format: `start` comes first, and each result is whole and names its call. */
export type Step = { at?: number } & (
  | { kind: 'start'; meta: Meta }
  | { kind: 'prompt'; text: string }
  | { kind: 'reply'; text: string; model?: string }
  | ({ kind: 'call'; model?: string } & ExportedCall)
  | ({ kind: 'result'; outcome: Outcome; exitCode?: number; output: string } & ExportedCall)
  | { kind: 'plan'; todos: Todo[] }
  | { kind: 'compaction'; contextTokens?: number }
  | { kind: 'stopped'; error?: string }
);

export interface ExportedCall {
  id: string;
  action: Action;
}

const MAX_OPEN_CALLS = 1000;
/** An agent polls a long command for its output, which has no bound. Past this many UTF-16 units, only the end is kept. */
const MAX_POLLED_LENGTH = 8 * 2 ** 20;

/** Turns events into steps as they come, and keeps only what the closing summary needs. */
export class StepBuilder {
  readonly session: Session = emptySession();
  /** Whole, unlike the session's. */
  lastReply = '';
  readonly #open = new Map<string, { action: Action; polled: string }>();
  /** Results that were written before their calls. The session's copies are clipped. */
  #earlyResults: EventOf<'result'>[] = [];
  #started = false;

  /** `known` holds until the events say otherwise. */
  constructor(known: Meta) {
    mergeMeta(this.session.meta, known);
  }

  /** What a fork inherited is its parent's record, and is left out. */
  take(event: SessionEvent): Step[] {
    // A compaction's step gives the size of the context before it, so the step is made first.
    const step = event.inherited ? undefined : this.#stepOf(event);
    applyEvent(this.session, event);
    if (!step) return [];
    const early = event.kind === 'call' ? this.#earlyResults.findLast((one) => isEarlyResultOf(event, one)) : undefined;
    this.#earlyResults = this.#earlyResults.filter((one) => one !== early);
    const result = early && this.#result(early);
    return [...this.start(), { ...step, at: event.at }, ...(result ? [{ ...result, at: early.at }] : [])];
  }

  /** The `start` step, unless it has been given. It waits for the first other step, as a session's facts take several records. */
  start(): Step[] {
    if (this.#started) return [];
    this.#started = true;
    return [{ kind: 'start', meta: { ...this.session.meta }, at: this.session.startedAt }];
  }

  #stepOf(event: SessionEvent): Step | undefined {
    const { meta, usage, turn } = this.session;
    switch (event.kind) {
      case 'prompt':
        return { kind: 'prompt', text: event.text };
      case 'reply':
        this.lastReply = event.text;
        return { kind: 'reply', text: event.text, model: meta.model };
      case 'call':
        return this.#call(event);
      case 'output': {
        const call = this.#open.get(event.id);
        if (call) call.polled += event.output;
        if (call && call.polled.length > 2 * MAX_POLLED_LENGTH)
          call.polled = `[…]${call.polled.slice(-MAX_POLLED_LENGTH)}`;
        return undefined;
      }
      case 'result':
        return this.#result(event);
      case 'plan':
        return { kind: 'plan', todos: event.todos };
      case 'compaction':
        return { kind: 'compaction', contextTokens: usage.contextTokens };
      case 'turn':
        if (event.phase === 'failed') return { kind: 'stopped', error: event.error ?? 'the turn failed' };
        // Some agents record one interruption several times.
        return event.phase === 'interrupted' && turn?.phase !== 'interrupted' ? { kind: 'stopped' } : undefined;
      default:
        return undefined;
    }
  }

  #call({ id, action }: EventOf<'call'>): Step {
    this.#open.set(id, { action, polled: '' });
    const [oldest = ''] = this.#open.keys();
    if (this.#open.size > MAX_OPEN_CALLS) this.#open.delete(oldest);
    return { kind: 'call', id, action, model: this.session.meta.model };
  }

  #result(result: EventOf<'result'>): Step | undefined {
    const { id, outcome, exitCode, output } = result;
    const call = this.#open.get(id);
    if (!call) this.#earlyResults = [...this.#earlyResults, result].slice(-MAX_EARLY_RESULTS);
    this.#open.delete(id);
    return call && { kind: 'result', id, action: call.action, outcome, exitCode, output: call.polled + output };
  }
}

/** What closes an export: how the session ended, and its totals. */
export interface RecordSummary {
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

export function summariseRecord(session: Session, reply: string): RecordSummary {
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
