// The keys that manage the queue. What they choose is kept by features/triage.
import { duration, HOUR, MINUTE } from '../src/view/clock.ts';
import { FILTERS, findRow, type ListRow } from '../src/view/rows.ts';
import type { DashboardStore } from './store.ts';

/** Each press of the key takes the next, and one more wakes the session. */
const SNOOZES_MS = [30 * MINUTE, 2 * HOUR, 12 * HOUR];

/** Choices are about top-level sessions, so on a subagent a key acts on its parent. */
function onSession(act: (store: DashboardStore, row: ListRow) => string): (store: DashboardStore) => void {
  return (store) => {
    const { subject } = store.screen;
    const row = subject && findRow(store.rows, subject.state.key)?.root;
    if (row) store.showMessage(act(store, row));
  };
}

const canDismiss = ({ attention, triaged }: ListRow): boolean =>
  attention === 'error' || triaged.alarms.length + triaged.marks.length > 0;

export const dismiss = onSession(({ services }, row) => {
  if (!canDismiss(row)) return 'It has no error or concern to dismiss.';
  services.triage.dismiss(row.state);
  return 'Dismissed until it happens again; u brings it back.';
});

export const snooze = onSession(({ services }, { state, attention, triaged: { snoozedUntil } }) => {
  if (!snoozedUntil && (attention === 'quiet' || attention === 'active'))
    return 'It needs nothing that could be put off.';
  const left = snoozedUntil ? snoozedUntil - services.now() : 0;
  const length = SNOOZES_MS[snoozedUntil ? SNOOZES_MS.findIndex((ms) => ms >= left) + 1 : 0];
  services.triage.snooze(state, length);
  return length
    ? `Snoozed for ${duration(length)}, or until it has something new. Z again: longer; u: wake it.`
    : 'Woken.';
});

export const toggleMute = onSession(({ services }, { state, triaged }) => {
  services.triage.toggle(state, 'muted');
  return triaged.muted ? 'No longer muted.' : 'Muted: it raises no notices, and next passes it by.';
});

export const togglePin = onSession((store, { state, triaged }) => {
  store.services.triage.toggle(state, 'pinned');
  store.releaseRows();
  return triaged.pinned ? 'No longer pinned.' : 'Pinned to the top.';
});

export const markUnseen = onSession((store, { state }) => {
  store.services.seen.markUnseen(state);
  store.services.triage.restore(state);
  // Leaving the drill-in in the usual way would mark it seen again.
  store.update({ drillIns: [], selected: state.key });
  const { attention } = findRow(store.rows, state.key)?.root ?? {};
  return attention === 'quiet' || attention === 'active'
    ? 'It has no finish, error or concern to mark.'
    : 'Marked unseen.';
});

export function toggleGrouping(store: DashboardStore): void {
  const { triage } = store.services;
  triage.setList({ byProject: !triage.list.byProject });
  store.releaseRows();
}

export function cycleFilter(store: DashboardStore): void {
  const { triage } = store.services;
  const names = [...FILTERS.keys()];
  triage.setList({ filter: names[names.findIndex((name) => name === triage.list.filter) + 1] });
  store.update({ selectedAt: 0, reached: undefined });
}
