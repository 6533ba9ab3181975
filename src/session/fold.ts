import { clip } from '../text/clean.ts';
import { addToTimeline, boundedTodos, updateTable } from './bounded.ts';
import { auditCall, closeCall, entryOf, findOpenCall, openCall } from './calls.ts';
import type { EventOf, Meta, SessionEvent } from './events.ts';
import { noteMilestone } from './milestones.ts';
import { noteRecentUsage } from './recent-usage.ts';
import { noteWords } from './progress.ts';
import { emptyLedger, recordCompaction } from './reads/ledger.ts';
import type { Session } from './session.ts';
import { addUsage } from './usage.ts';

const MAX_MESSAGE_CHARS = 8000;
const MAX_ERROR_CHARS = 1000;
const MAX_UNKNOWN_NAME_CHARS = 60;
const MAX_UNKNOWN_KINDS = 50;
const AUDITED_KINDS = new Set<SessionEvent['kind']>(['meta', 'output', 'compaction', 'damage']);

export function emptySession(): Session {
  return {
    meta: {},
    todos: [],
    openCalls: [],
    earlyResults: [],
    timeline: [],
    entryCount: 0,
    reads: emptyLedger(),
    progress: { attempts: [], calls: 0, edits: [] },
    usage: { byModel: {} },
    changedFiles: {},
    commits: [],
    compactions: 0,
    interruptions: 0,
    badLines: 0,
    unknownRecords: {},
  };
}

/** Folds one event into `session`, in place. Every vendor's events pass through here. */
export function applyEvent(session: Session, event: SessionEvent): void {
  keepLatestText(session, event);
  if (event.inherited) return;
  noteTime(session, event);
  continueTurn(session, event);
  noteWords(session, event);
  applyOwnEvent(session, event);
  noteRecentUsage(session, event, session.meta.model);
  noteMilestone(session, event);
}

/** The part of the fold that an audit needs: it leaves out turns, words, tokens, changes and the calls' timeline. */
export function applyForAudit(session: Session, event: SessionEvent): void {
  if (event.inherited) return;
  noteTime(session, event);
  if (event.kind === 'call' || event.kind === 'result') auditCall(session, event);
  else if (AUDITED_KINDS.has(event.kind)) applyOwnEvent(session, event);
}

function noteTime(session: Session, { at, kind }: SessionEvent): void {
  if (at === undefined || kind === 'unknown') return;
  session.startedAt = Math.min(session.startedAt ?? Infinity, at);
  session.lastEventAt = Math.max(session.lastEventAt ?? 0, at);
}

/** The prompt, reply and plan are all that a fork shows of the events that it inherited from its parent. */
function keepLatestText(session: Session, event: SessionEvent): void {
  if (event.kind === 'prompt') session.lastPrompt = clip(event.text, MAX_MESSAGE_CHARS);
  else if (event.kind === 'reply') session.lastReply = clip(event.text, MAX_MESSAGE_CHARS);
  else if (event.kind === 'plan') session.todos = boundedTodos(event.todos);
}

function applyOwnEvent(session: Session, event: SessionEvent): void {
  switch (event.kind) {
    case 'meta':
      return mergeMeta(session.meta, event);
    case 'prompt':
    case 'reply':
      return addToTimeline(session, event.kind, event.text, event);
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
      session.usage.contextTokens = event.contextTokens;
      recordCompaction(session.reads, event.at);
      return addToTimeline(session, 'compaction', '', event);
    case 'usage':
    case 'context':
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

export function mergeMeta(meta: Meta, changes: Meta): void {
  for (const field of META_FIELDS) {
    const value = changes[field];
    if (value !== undefined)
      (meta as Record<string, unknown>)[field] = typeof value === 'string' ? clip(value, MAX_MESSAGE_CHARS) : value;
  }
}

function advanceCall(session: Session, event: EventOf<'started' | 'approval' | 'output'>): void {
  const call = findOpenCall(session, event.id);
  if (!call) return;
  call.stage = event.kind === 'approval' && event.phase === 'asked' ? 'asked' : 'started';
  if (event.kind === 'output') return void (call.outputBytes += Buffer.byteLength(event.output));
  const entry = entryOf(session, call.id);
  if (entry) entry.startedAt = call.stage === 'started' ? event.at : undefined;
}

function countUnknown(session: Session, type: string): void {
  const name = clip(type, MAX_UNKNOWN_NAME_CHARS);
  updateTable(session.unknownRecords, name, MAX_UNKNOWN_KINDS, (count = 0) => count + 1);
}

/** Not every vendor records a turn's start. A prompt or a call can only happen in a turn, so either opens one. */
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
  // Some agents record a turn's end twice. The second says only "completed", and must not hide an interruption.
  const isRepeatedEnd = turn.phase !== 'started' && phase !== 'failed' && (turn.activeAt ?? 0) <= (turn.at ?? 0);
  if (isRepeatedEnd && (phase === 'completed' || phase === turn.phase)) return;
  turn.phase = phase;
  turn.at = at ?? turn.activeAt;
  turn.error = phase === 'failed' ? clip(event.error ?? 'the turn failed', MAX_ERROR_CHARS) : undefined;
  if (phase === 'interrupted') session.interruptions++;
  if (phase !== 'completed') addToTimeline(session, phase, turn.error ?? '', event);
}

function startTurn(session: Session, at: number | undefined): void {
  session.turn = { phase: 'started', number: (session.turn?.number ?? 0) + 1, at, activeAt: at };
}
