import { emptySession } from '../../src/session/fold.ts';

export function stateOf(id: string, verdict: object, { session = {}, ...more } = {}) {
  return {
    key: id,
    id,
    vendor: 'codex',
    host: 'local',
    home: '/home/user/.codex',
    project: id,
    transcript: `/home/user/.codex/${id}.jsonl`,
    session: { ...emptySession(), ...session },
    clockOffset: 0,
    presence: { holder: 'terminal', because: 'it is a test' },
    verdict: { certain: true, evidence: 'It is a test.', ...verdict },
    lastActivity: 0,
    subagents: [],
    concerns: [],
    complete: true,
    stale: false,
    ...more,
  };
}

export const active = (id: string, more = {}) => stateOf(id, { state: 'active' }, more);
export const finished = (id: string, at: number, more = {}) =>
  stateOf(id, { state: 'idle', since: at }, { session: { turn: { phase: 'completed', number: 1, at } }, ...more });
export const failed = (id: string, at: number) =>
  stateOf(id, { state: 'error', since: at, error: 'limit' }, { session: { turn: { phase: 'failed', number: 1, at } } });
export const waiting = (id: string, request: string, { since = 0, certain = true, ...more } = {}) =>
  stateOf(id, { state: 'waiting', since, certain, request: { kind: 'approve', id: request, reason: request } }, more);

/** A fleet of one host, whose state the test sets. */
export function scriptedFleet(first = [], firstLink = 'up') {
  const listeners = new Set<() => void>();
  let state = { sessions: first, hosts: [{ name: 'local', link: firstLink, homes: [] }] };
  return {
    listeners,
    state: () => state,
    settled: async () => {},
    subscribe: (listener) => (listeners.add(listener), () => listeners.delete(listener)),
    set(sessions, link = 'up') {
      state = { sessions, hosts: [{ name: 'local', link, homes: [] }] };
      listeners.forEach((listener) => listener());
    },
  };
}
