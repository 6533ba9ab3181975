// The keys that move about, and open and close things.
import { expand } from '../src/view/full-entries.ts';
import { SECTIONS, type Opening } from '../src/view/detail/pane.ts';
import { needingAttention, findRow } from '../src/view/rows.ts';
import { drillInOf, type DrillInState, type Page, type Section } from './ui-state.ts';
import { clamp } from '../src/view/window.ts';
import type { DashboardStore } from './store.ts';

export function changeDrillIn(store: DashboardStore, change: Partial<DrillInState>): void {
  const { drillIns } = store.ui;
  store.update({
    drillIns: drillIns.map((detail) => (detail === drillIns.at(-1) ? { ...detail, ...change } : detail)),
  });
}

export function move(store: DashboardStore, by: number): void {
  const { cursor, choices, focused } = store.screen;
  const { page, drillIns } = store.ui;
  const index = clamp(cursor.index + by, 0, cursor.last);
  if (page) return store.update({ page: { ...page, scroll: index } });
  if (!focused) return store.update({ selected: choices?.[index]?.state.key, selectedAt: index });
  // Back at its resting place, the cursor follows that: the end of the timeline, the current step of the plan.
  const id = index === focused.rest ? undefined : focused.items[index]?.id;
  changeDrillIn(store, { section: focused.section, cursors: { ...drillIns.at(-1)?.cursors, [focused.section]: id } });
}

export function stepSection(store: DashboardStore, by: 1 | -1): void {
  const { panes = [], focused } = store.screen;
  const index = panes.findIndex((pane) => pane === focused);
  changeDrillIn(store, { section: panes.at((index + by) % panes.length)?.section });
}

export function goToSection(store: DashboardStore, digit: string): void {
  const section: Section | undefined = SECTIONS[Number(digit)];
  if (store.screen.panes?.some((pane) => pane.section === section)) changeDrillIn(store, { section });
  else store.showMessage(`This session has no ${section}.`);
}

export function stepCaller(store: DashboardStore, by: 1 | -1): void {
  const { rows, ui, screen } = store;
  const round = needingAttention(rows);
  const here = screen.subject && findRow(rows, screen.subject.state.key)?.root;
  const index = round.findIndex((row) => row === here);
  const next = round.at(index < 0 ? Math.min(by, 0) : (index + by) % round.length);
  if (!next) return store.showMessage('Nobody needs you.');
  store.update({ selected: next.state.key, find: '' });
  if (ui.drillIns.length > 0) openSession(store, next.state.key, []);
}

export async function open(store: DashboardStore): Promise<void> {
  const { subject, focused, cursor } = store.screen;
  if (!subject) return;
  const opening: Opening | undefined = focused
    ? focused.items[cursor.index]?.open?.()
    : { kind: 'session', key: subject.state.key };
  if (!opening) return;
  if (opening.kind === 'session') return openSession(store, opening.key, store.ui.drillIns);

  const { title } = opening;
  const pageOf = (passages: Page['passages']): Page => ({
    title,
    passages,
    scroll: 0,
    copy: passages.map(({ text }) => text).join('\n'),
  });
  if (opening.kind === 'text') return store.update({ page: pageOf(opening.passages) });
  const waiting: Page = { title, passages: [{ text: 'Reading…', style: 'faint' }], scroll: 0 };
  store.update({ page: waiting });
  const passages = await expand(opening, subject.state, store.services.fleet.eventsAt).catch((error: Error) => [
    { text: `It could not be read: ${error.message}` },
  ]);
  if (store.ui.page?.passages === waiting.passages) store.update({ page: pageOf(passages) });
}

function openSession(store: DashboardStore, key: string, drillIns: readonly DrillInState[]): void {
  store.update({ drillIns: [...drillIns, drillInOf(key)] });
  markSeen(store);
}

export function markSeen(store: DashboardStore): void {
  const { subject } = store.screen;
  if (subject) store.services.seen.mark([subject.state]);
  store.update({});
}

export function back(store: DashboardStore): void {
  const { page, drillIns } = store.ui;
  const detail = drillIns.at(-1);
  if (page) return store.update({ page: undefined });
  if (!detail) return store.update({ find: '' });
  if (detail.find) return changeDrillIn(store, { find: '' });
  if (detail.zoomed) return changeDrillIn(store, { zoomed: false });
  // It may have finished while it was open.
  markSeen(store);
  store.update({ drillIns: drillIns.slice(0, -1) });
}

export function foldQuiet(store: DashboardStore): void {
  const { hidesQuiet, choices = [], subject } = store.screen;
  if (hidesQuiet && store.ui.quiet !== 'shown') {
    const firstQuiet = store.ui.quiet === 'auto' ? store.rows.find(({ group }) => group === 'quiet') : undefined;
    return store.update({ quiet: 'shown', selected: (firstQuiet ?? subject)?.state.key });
  }
  const refuge = subject?.group === 'quiet' ? choices.findLast(({ group }) => group !== 'quiet') : subject;
  store.update({ quiet: 'folded', selected: refuge?.state.key });
}
