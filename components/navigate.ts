// The keys that move about, and open and close things.
import { expand } from '../src/view/detail/expand.ts';
import { SECTIONS, type Opening } from '../src/view/detail/pane.ts';
import { callers, locate } from '../src/view/rows.ts';
import { detailOf, type Detail, type Page, type Section } from '../src/view/ui.ts';
import { clamp } from '../src/view/window.ts';
import type { Store } from './store.ts';

export function changeDetail(store: Store, change: Partial<Detail>): void {
  const { trail } = store.ui;
  store.update({ trail: trail.map((detail) => (detail === trail.at(-1) ? { ...detail, ...change } : detail)) });
}

export function move(store: Store, by: number): void {
  const { cursor, choices, focused } = store.screen;
  const { page, trail } = store.ui;
  const index = clamp(cursor.index + by, 0, cursor.last);
  if (page) return store.update({ page: { ...page, scroll: index } });
  if (!focused) return store.update({ selected: choices?.[index]?.state.key, selectedAt: index });
  // Back at its resting place, the cursor follows that: the end of the timeline, the current step of the plan.
  const id = index === focused.rest ? undefined : focused.items[index]?.id;
  changeDetail(store, { section: focused.section, cursors: { ...trail.at(-1)?.cursors, [focused.section]: id } });
}

export function stepSection(store: Store, by: 1 | -1): void {
  const { panes = [], focused } = store.screen;
  const index = panes.findIndex((pane) => pane === focused);
  changeDetail(store, { section: panes.at((index + by) % panes.length)?.section });
}

export function goToSection(store: Store, digit: string): void {
  const section: Section | undefined = SECTIONS[Number(digit)];
  if (store.screen.panes?.some((pane) => pane.section === section)) changeDetail(store, { section });
  else store.say(`This session has no ${section}.`);
}

export function stepCaller(store: Store, by: 1 | -1): void {
  const { rows, ui, screen } = store;
  const round = callers(rows);
  const here = screen.subject && locate(rows, screen.subject.state.key)?.root;
  const index = round.findIndex((row) => row === here);
  const next = round.at(index < 0 ? Math.min(by, 0) : (index + by) % round.length);
  if (!next) return store.say('Nobody needs you.');
  store.update({ selected: next.state.key, find: '' });
  if (ui.trail.length > 0) openSession(store, next.state.key, []);
}

export async function open(store: Store): Promise<void> {
  const { subject, focused, cursor } = store.screen;
  if (!subject) return;
  const opening: Opening | undefined = focused
    ? focused.items[cursor.index]?.open?.()
    : { kind: 'session', key: subject.state.key };
  if (!opening) return;
  if (opening.kind === 'session') return openSession(store, opening.key, store.ui.trail);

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

function openSession(store: Store, key: string, trail: readonly Detail[]): void {
  store.update({ trail: [...trail, detailOf(key)] });
  markSeen(store);
}

export function markSeen(store: Store): void {
  const { subject } = store.screen;
  if (subject) store.services.seen.mark([subject.state]);
  store.update({});
}

export function back(store: Store): void {
  const { page, trail } = store.ui;
  const detail = trail.at(-1);
  if (page) return store.update({ page: undefined });
  if (!detail) return store.update({ find: '' });
  if (detail.find) return changeDetail(store, { find: '' });
  if (detail.zoomed) return changeDetail(store, { zoomed: false });
  // It may have finished while it was open.
  markSeen(store);
  store.update({ trail: trail.slice(0, -1) });
}

export function foldQuiet(store: Store): void {
  const { hidesQuiet, choices = [], subject } = store.screen;
  if (hidesQuiet && store.ui.quiet !== 'shown') {
    const firstQuiet = store.ui.quiet === 'auto' ? store.rows.find(({ group }) => group === 'quiet') : undefined;
    return store.update({ quiet: 'shown', selected: (firstQuiet ?? subject)?.state.key });
  }
  const refuge = subject?.group === 'quiet' ? choices.findLast(({ group }) => group !== 'quiet') : subject;
  store.update({ quiet: 'folded', selected: refuge?.state.key });
}
