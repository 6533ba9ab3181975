import { clip } from '../text/clean.ts';
import type { EventOf, SessionEvent } from './events.ts';
import type { Session } from './session.ts';
import { addEntry } from './timeline.ts';

const ERROR_LENGTH = 1000;

/** Notes that an event belongs to a turn, opening one where the event can only happen inside one. */
export function continueTurn(session: Session, event: SessionEvent): void {
  const isOpen = session.turn?.phase === 'started';
  const opens = event.kind === 'prompt' || event.kind === 'call';
  if (opens && !isOpen) startTurn(session, event.at);
  const counts = opens || event.kind === 'reply' || (isOpen && (event.kind === 'result' || event.kind === 'output'));
  if (counts && session.turn) session.turn.activeAt = event.at ?? session.turn.activeAt;
}

export function changeTurn(session: Session, event: EventOf<'turn'>): void {
  const { phase, at } = event;
  if (phase === 'started') return startTurn(session, at);
  const turn = (session.turn ??= { phase: 'started', number: 1 });
  // Some agents close a turn twice, the second time with no word of how it ended.
  const isEcho = turn.phase !== 'started' && phase !== 'failed' && (turn.activeAt ?? 0) <= (turn.at ?? 0);
  if (isEcho && (phase === 'completed' || phase === turn.phase)) return;
  turn.phase = phase;
  turn.at = at ?? turn.activeAt;
  turn.error = phase === 'failed' ? clip(event.error ?? 'the turn failed', ERROR_LENGTH) : undefined;
  if (phase === 'interrupted') session.interruptions++;
  if (phase !== 'completed') addEntry(session, phase, turn.error ?? '', event);
}

function startTurn(session: Session, at: number | undefined): void {
  session.turn = { phase: 'started', number: (session.turn?.number ?? 0) + 1, at, activeAt: at };
}
