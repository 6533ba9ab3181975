// Session states made from events by the real fold.
import { withInserted } from '../../src/fleet/order.ts';
import { decideState } from '../../src/session/decide.ts';
import { applyEvent, emptySession } from '../../src/session/fold.ts';

export const NOW = Date.UTC(2026, 11, 25, 14, 32);
export const ago = (minutes) => NOW - minutes * 60_000;

export const shell = (command) => ({ type: 'shell', command });

export const ran = (id, action, at, result = {}) => [
  { kind: 'call', id, action, at },
  { kind: 'result', id, outcome: 'ok', output: '', at, ...result },
];

function stateOf(project, events, { activity, holder = 'terminal', pane, meta, ...more } = {}) {
  const session = emptySession();
  for (const event of [{ kind: 'meta', cwd: `/home/me/${project}`, ...meta }, ...events]) applyEvent(session, event);
  const signal = activity && { activity, because: `it says that it is ${activity}` };
  const presence = { holder, because: 'its process is alive', signal, pane };
  const lastActivity = session.lastEventAt ?? NOW;
  const id = more.id ?? project;
  const verdict = decideState(
    { session, presence, lastActivity, subagents: (more.subagents ?? []).map((child) => child.verdict) },
    NOW,
  );
  const place = { vendor: 'codex', host: 'local', home: '/home/me/.codex', clockOffset: 0 };
  const rest = { subagents: [], concerns: [], complete: true, stale: false };
  return { key: id, id, project, session, presence, verdict, lastActivity, ...place, ...rest, ...more };
}

const prompt = (text, minutes) => ({ kind: 'prompt', text, at: ago(minutes) });

export function waiting(project, action, minutes, { before = [], reason, ...more } = {}) {
  const call = { kind: 'call', id: 'asked', action, reason, asks: 'likely', at: ago(minutes) };
  return stateOf(project, [prompt(`work on ${project}`, 41), ...before, call], { activity: 'blocked', ...more });
}

export function active(project, action, minutes, { before = [], ...more } = {}) {
  const calls = action ? [{ kind: 'call', id: 'running', action, at: ago(minutes) }] : [];
  return stateOf(project, [prompt(`work on ${project}`, minutes), ...before, ...calls], {
    activity: 'working',
    ...more,
  });
}

export function finished(project, reply, minutes, { before = [], ...more } = {}) {
  const at = ago(minutes);
  const ending = [
    { kind: 'reply', text: reply, at },
    { kind: 'turn', phase: 'completed', at },
  ];
  return stateOf(project, [prompt(`work on ${project}`, minutes + 5), ...before, ...ending], more);
}

export function failed(project, error, minutes, more) {
  const ending = { kind: 'turn', phase: 'failed', error, at: ago(minutes) };
  return stateOf(project, [prompt(`work on ${project}`, minutes + 5), ending], more);
}

export const LOCAL = { name: 'local', link: 'up', userHome: '/home/me', homes: [] };

export const fleetOf = (sessions, hosts = [LOCAL]) => ({ sessions: withInserted([], sessions), hosts });
