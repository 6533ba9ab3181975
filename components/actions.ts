// What the keys do to sessions and to the fleet. Those that only move about are in navigate.ts.
import { labelText } from '../src/session/labels.ts';
import type { SessionState } from '../src/session/state.ts';
import { counted } from '../src/text/counts.ts';
import { actionText } from '../src/view/action.ts';
import { olderSessions } from '../src/view/first-run.ts';
import { findRow } from '../src/view/rows.ts';
import { textPage } from './Pager.tsx';
import type { DashboardStore } from './store.ts';
import type { Controls } from './use-controls.ts';

export function markSeen(store: DashboardStore, rows = store.screen.subject ? [store.screen.subject] : []): void {
  const states = rows.map(({ state }) => state);
  store.services.seen.mark(states);
  store.services.triage.noteLook(states);
  store.update({});
}

export function refresh(store: DashboardStore): void {
  const { subject } = store.screen;
  store.services.fleet.refresh();
  if (subject) void store.services.reviews?.load(subject.state);
  store.showMessage('Looking again.');
}

export function includeOlder(store: DashboardStore): void {
  const { fleet, since } = store.services;
  const older = olderSessions(fleet.state());
  const including = store.since === since;
  if (including && older === 0) return store.showMessage('There are no older sessions.');
  store.since = including ? Infinity : since;
  fleet.setSince(store.since);
  store.showMessage(
    including
      ? `Including ${counted(older, 'older session')}; a leaves them out again.`
      : 'Leaving out older sessions.',
  );
}

export async function copy(store: DashboardStore): Promise<void> {
  const { page } = store.ui;
  const { subject } = store.screen;
  const chosen = page ? page.copy && { what: 'it', text: page.copy } : subject && copyable(subject.state);
  if (!chosen) return store.showMessage('There is nothing to copy.');
  store.showMessage(`Copied ${chosen.what}.`);
  await store.services.panes.copy(chosen.text);
}

function copyable({ verdict, session }: SessionState): { what: string; text: string } | undefined {
  const { action, reason } = verdict.request ?? {};
  const request = action ? actionText(action, session.meta.cwd) : reason;
  if (request) return { what: 'the request', text: request };
  return session.lastReply ? { what: 'the last reply', text: session.lastReply } : undefined;
}

export async function goToPane(store: DashboardStore, { suspend, exit }: Controls): Promise<void> {
  const { panes, seen, popup } = store.services;
  const key = store.screen.subject?.state.key;
  const state = key === undefined ? undefined : findRow(store.rows, key)?.root.state;
  if (!state) return;
  const arrival = await panes.goTo(state, suspend);
  store.services.triage.noteLook([state]);
  if (arrival.kind === 'nowhere') return store.showMessage(arrival.message);
  if (arrival.kind === 'resume') {
    const { message, command } = arrival;
    const passages = [{ text: `${message} To resume it:` }, { text: '' }, { text: command, style: 'strong' } as const];
    return store.update({ page: textPage(state.project, passages, command) });
  }
  seen.mark([state]);
  if (popup) exit('quit');
}

export async function openShell(store: DashboardStore, { suspend, exit }: Controls): Promise<void> {
  const { reviews, popup } = store.services;
  const { subject } = store.screen;
  if (!reviews) return store.showMessage("Outside the demo, this opens a shell in the session's checkout.");
  if (subject) await reviews.openShell(subject.state, labelText(subject.name), suspend);
  if (popup) exit('quit');
}

export function summarise(store: DashboardStore, rows = store.screen.subject ? [store.screen.subject] : []): void {
  const { summaries } = store.services;
  if (!summaries) return store.showMessage('Summaries are off. To turn them on, give --summary-command.');
  for (const { state } of rows) summaries.request(state);
  store.update({});
}

/** The user has had the header's count before them, so the crashes in it do not call again. */
export function quit(store: DashboardStore, { exit }: Controls): void {
  store.services.triage.noteLook(store.rows.map(({ state }) => state));
  exit('quit');
}
