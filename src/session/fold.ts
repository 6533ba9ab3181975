import { clip } from '../text/clean.ts';
import { addEntry, updateEntry } from './bounded.ts';
import { closeCall, findOpenCall, openCall, settleCall, trackCall } from './calls.ts';
import type { EventOf, Meta, SessionEvent } from './events.ts';
import { emptyLedger, recordCompaction } from './reads/ledger.ts';
import type { Session } from './session.ts';
import { addUsage } from './usage.ts';

const MESSAGE_LENGTH = 8000;
const TODO_LENGTH = 500;
const MAX_TODOS = 200;
const UNKNOWN_NAME_LENGTH = 60;
const MAX_UNKNOWN_KINDS = 50;
const AUDITED = new Set<SessionEvent['kind']>(['meta', 'output', 'compaction', 'damage']);

export function emptySession(): Session {
  return {
    meta: {},
    todos: [],
    openCalls: [],
    timeline: [],
    entryCount: 0,
    reads: emptyLedger(),
    usage: { byModel: {} },
    changedFiles: {},
    commits: [],
    compactions: 0,
    interruptions: 0,
    badLines: 0,
    unknownRecords: {},
  };
}

/** The one fold. It changes `session` in place. */
export function applyEvent(session: Session, event: SessionEvent): void {
  remember(session, event);
  if (event.inherited) return;
  noteTime(session, event);
  continueTurn(session, event);
  record(session, event);
}

/** The part of the fold that an audit needs: it leaves out turns, words, tokens, changes and the calls' timeline. */
export function applyForAudit(session: Session, event: SessionEvent): void {
  if (event.inherited) return;
  noteTime(session, event);
  if (event.kind === 'call') trackCall(session, event);
  else if (event.kind === 'result') settleCall(session, event);
  else if (AUDITED.has(event.kind)) record(session, event);
}

function noteTime(session: Session, { at, kind }: SessionEvent): void {
  if (at === undefined || kind === 'unknown') return;
  session.startedAt = Math.min(session.startedAt ?? Infinity, at);
  session.lastEventAt = Math.max(session.lastEventAt ?? 0, at);
}

/** The part of the past that a fork takes with it. */
function remember(session: Session, event: SessionEvent): void {
  if (event.kind === 'prompt') session.lastPrompt = clip(event.text, MESSAGE_LENGTH);
  else if (event.kind === 'reply') session.lastReply = clip(event.text, MESSAGE_LENGTH);
  else if (event.kind === 'plan')
    session.todos = event.todos
      .slice(0, MAX_TODOS)
      .map(({ text, status }) => ({ text: clip(text, TODO_LENGTH), status }));
}

function record(session: Session, event: SessionEvent): void {
  switch (event.kind) {
    case 'meta':
      return mergeMeta(session.meta, event);
    case 'prompt':
    case 'reply':
      return addEntry(session, event.kind, event.text, event);
    case 'call':
      return openCall(session, event);
    case 'started':
    case 'approval':
    case 'output':
      return advanceCall(session, event);
    case 'result':
      return closeCall(session, event);
    case 'compaction':
      session.compactions++;
      recordCompaction(session.reads, event.at);
      return addEntry(session, 'compaction', '', event);
    case 'usage':
    case 'limits':
    case 'cost':
      return addUsage(session, event);
    case 'turn':
      return changeTurn(session, event);
    case 'unknown':
      return countUnknown(session, event.type);
    case 'damage':
      session.badLines++;
      session.warning = event.warning ?? session.warning;
      return;
    case 'base':
    case 'plan':
      return;
  }
}

const META_FIELDS = [
  'id',
  'cwd',
  'model',
  'branch',
  'title',
  'parent',
  'forkedFrom',
  'version',
  'approvalMode',
  'contextWindow',
  'headless',
  'tools',
] as const satisfies readonly (keyof Meta)[];

export function mergeMeta(meta: Meta, news: Meta): void {
  for (const field of META_FIELDS) {
    const value = news[field];
    if (value !== undefined)
      (meta as Record<string, unknown>)[field] = typeof value === 'string' ? clip(value, MESSAGE_LENGTH) : value;
  }
}

function advanceCall(session: Session, event: EventOf<'started' | 'approval' | 'output'>): void {
  const call = findOpenCall(session, event.id);
  if (!call) return;
  call.stage = event.kind === 'approval' && event.phase === 'asked' ? 'asked' : 'started';
  if (event.kind === 'output') call.outputBytes += Buffer.byteLength(event.output);
}

function countUnknown(session: Session, type: string): void {
  const name = clip(type, UNKNOWN_NAME_LENGTH);
  updateEntry(session.unknownRecords, name, MAX_UNKNOWN_KINDS, (count = 0) => count + 1);
}

const ERROR_LENGTH = 1000;

/** Notes that an event belongs to a turn, opening one where the event can only happen inside one. */
function continueTurn(session: Session, event: SessionEvent): void {
  const isOpen = session.turn?.phase === 'started';
  const opens = event.kind === 'prompt' || event.kind === 'call';
  if (opens && !isOpen) startTurn(session, event.at);
  const counts = opens || event.kind === 'reply' || (isOpen && (event.kind === 'result' || event.kind === 'output'));
  if (counts && session.turn) session.turn.activeAt = event.at ?? session.turn.activeAt;
}

function changeTurn(session: Session, event: EventOf<'turn'>): void {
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
