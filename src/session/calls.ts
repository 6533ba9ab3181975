import { clip } from '../text/clean.ts';
import { countChangedLines, recordChanges } from './changes.ts';
import { subjectOf } from './describe.ts';
import type { Action, EventOf } from './events.ts';
import { recordCall } from './reads/ledger.ts';
import type { OpenCall, Session } from './session.ts';
import { addEntry, ENTRY_LENGTH } from './timeline.ts';

const MAX_OPEN_CALLS = 256;
/** A request is shown in full, so this is far above any that a person would read. */
const ACTION_LENGTH = 200_000;
const COMPLAINT = /^.*\b(error|fail(ed|ure)?|fatal|exception|panic(ked)?|denied|not found|no such)\b.*$/im;

export function findOpenCall(session: Session, id: string): OpenCall | undefined {
  return session.openCalls.findLast((call) => call.id === id);
}

/** Adds to the open calls and nothing else. */
export function trackCall(session: Session, event: EventOf<'call'>): Action {
  const { id, at, asks, reason } = event;
  const action = (event.place?.length ?? 0) > ACTION_LENGTH ? shortened(event.action) : event.action;
  session.openCalls.push({ id, action, at, asks, reason, turn: session.turn?.number ?? 0, outputBytes: 0 });
  if (session.openCalls.length > MAX_OPEN_CALLS) session.openCalls.shift();
  return action;
}

/** Moves a call from the open ones to the ledger, and does nothing else. */
export function settleCall(session: Session, { id, outcome, output }: EventOf<'result'>): OpenCall | undefined {
  const call = findOpenCall(session, id);
  if (!call) return undefined;
  session.openCalls.splice(session.openCalls.indexOf(call), 1);
  const outputBytes = call.outputBytes + Buffer.byteLength(output);
  recordCall(session.reads, { action: call.action, cwd: session.meta.cwd, outcome, outputBytes });
  return call;
}

export function openCall(session: Session, event: EventOf<'call'>): void {
  const action = trackCall(session, event);
  const lines = action.type === 'edit' ? countChangedLines(action.changes) : undefined;
  addEntry(session, action.type, subjectOf(action, session.meta.cwd), event, { id: event.id, ...lines });
}

export function closeCall(session: Session, result: EventOf<'result'>): void {
  const call = settleCall(session, result);
  if (!call) return;
  const { outcome, at, output } = result;
  if (outcome !== 'declined') recordChanges(session, call.action, result);

  const entry = session.timeline.findLast((candidate) => candidate.call?.id === call.id)?.call;
  if (!entry) return;
  entry.outcome = outcome;
  entry.exitCode = result.exitCode;
  entry.endedAt = at;
  entry.resultPlace = result.place;
  if (outcome === 'failed') entry.error = firstErrorLine(output);
}

function firstErrorLine(output: string): string | undefined {
  const opening = output.slice(0, 8000);
  const line = (COMPLAINT.exec(opening) ?? /\S.*/.exec(opening))?.[0].trim();
  // A copy, since a slice would keep the whole output alive.
  return line && structuredClone(clip(line, ENTRY_LENGTH));
}

function shortened(action: Action): Action {
  const shorten = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? clip(value, ACTION_LENGTH) : value;
  return JSON.parse(JSON.stringify(action, shorten)) as Action;
}
