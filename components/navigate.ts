// The keys that move about, and open and close things.
import { nextStop } from '../src/features/triage/round.ts';
import { gitDiffPassages } from '../src/view/review.ts';
import { readFullEntries } from '../src/view/full-entries.ts';
import { attentionQueue, findRow } from '../src/view/rows.ts';
import { clamp } from '../src/view/window.ts';
import { markSeen } from './actions.ts';
import { goToMatch, lacksOlderEntries, readWholeTimeline } from './history.ts';
import { textPage } from './Pager.tsx';
import { SECTIONS } from './sections/index.ts';
import type { DashboardStore } from './store.ts';
import { drillInOf, queryOf, type DrillInState } from './ui-state.ts';

const MAX_QUERY_LENGTH = 200;

export async function move(store: DashboardStore, by: number): Promise<void> {
  const passesTop = store.screen.drillIn?.focused.section.name === 'timeline' && store.screen.cursor.index + by < 0;
  if (passesTop && lacksOlderEntries(store) && !(await readWholeTimeline(store))) return;
  const { cursor, list, drillIn } = store.screen;
  const { page, drillIns } = store.ui;
  const index = clamp(cursor.index + by, 0, cursor.last);
  if (page) return store.update({ page: { ...page, scroll: index } });
  if (!drillIn) return store.update({ selected: list?.choices[index]?.state.key, selectedAt: index });
  const { name, items, restsAt } = drillIn.focused.section;
  // With no id, the cursor follows its resting place as that moves: the timeline's end, the plan's current step.
  const id = index === restsAt ? undefined : items[index]?.id;
  store.updateDrillIn({ section: name, cursors: { ...drillIns.at(-1)?.cursors, [name]: id } });
}

export function stepSection(store: DashboardStore, by: 1 | -1): void {
  const { sections = [], focused } = store.screen.drillIn ?? {};
  const index = sections.findIndex((section) => section === focused?.section);
  store.updateDrillIn({ section: sections.at((index + by) % sections.length)?.name });
}

export function goToSection(store: DashboardStore, digit: string): void {
  const section = SECTIONS[Number(digit)]?.name;
  if (store.screen.drillIn?.sections.some(({ name }) => name === section)) store.updateDrillIn({ section });
  else store.showMessage(`This session has no ${section}.`);
}

export function zoom(store: DashboardStore): void {
  store.updateDrillIn({
    zoomed: !store.ui.drillIns.at(-1)?.zoomed,
    section: store.screen.drillIn?.focused.section.name,
  });
}

/** Forwards, it visits each thing once a round, as `fleetwatch next` does. */
export function stepThroughQueue(store: DashboardStore, by: 1 | -1): void {
  const { rows, ui, screen } = store;
  const queue = attentionQueue(rows);
  const here = screen.subject && findRow(rows, screen.subject.state.key)?.root.state.key;
  const step = by > 0 ? nextStop(queue, store.round, here) : undefined;
  const next =
    step?.stop ??
    queue.at(
      Math.max(
        0,
        queue.findIndex(({ key }) => key === here),
      ) - 1,
    );
  if (!next) return store.showMessage('Nobody needs you.');
  store.round = step?.round ?? store.round;
  store.update({ selected: next.key, reached: next.key, find: '' });
  if (ui.drillIns.length > 0) openSession(store, next.key, []);
}

export async function open(store: DashboardStore): Promise<void> {
  const { subject, drillIn, cursor } = store.screen;
  if (!subject) return;
  if (!drillIn) {
    openSession(store, subject.state.key, []);
    return goToMatch(store, subject);
  }
  // A file's first edits may be older than the entries that are kept.
  if (drillIn.focused.section.name === 'changes' && lacksOlderEntries(store) && !(await readWholeTimeline(store)))
    return;
  const target = store.screen.drillIn?.focused.section.items[cursor.index]?.open?.();
  if (!target) return;
  if (target.kind === 'session') return openSession(store, target.key, store.ui.drillIns);

  if (target.kind === 'text') return store.update({ page: textPage(target.title, target.passages) });
  const placeholder = { ...textPage(target.title, [{ text: 'Reading…', style: 'faint' }]), copy: undefined };
  store.update({ page: placeholder });
  const { fleet, reviews } = store.services;
  const reading =
    target.kind === 'diff'
      ? reviews?.diff(subject.state, target.of).then(gitDiffPassages)
      : readFullEntries(target, subject.state, fleet.eventsAt);
  const passages = (await reading?.catch((error: Error) => [{ text: `It could not be read: ${error.message}` }])) ?? [];
  if (store.ui.page?.rows === placeholder.rows) store.update({ page: textPage(target.title, passages) });
}

function openSession(store: DashboardStore, key: string, parents: readonly DrillInState[]): void {
  store.update({ drillIns: [...parents, drillInOf(key)] });
  markSeen(store);
}

export function back(store: DashboardStore): void {
  const { page, drillIns } = store.ui;
  const opened = drillIns.at(-1);
  if (page) return store.update({ page: undefined });
  if (!opened) return store.update({ find: '' });
  if (opened.find) return store.updateDrillIn({ find: '' });
  if (opened.zoomed) return store.updateDrillIn({ zoomed: false });
  // It may have finished while it was open.
  markSeen(store);
  store.update({ drillIns: drillIns.slice(0, -1) });
}

export async function openFind(store: DashboardStore): Promise<void> {
  function search(find: string): void {
    if (store.ui.drillIns.length > 0) store.updateDrillIn({ find, section: 'timeline' });
    else store.update({ find, selectedAt: 0 });
  }
  const hints = [
    { key: 'enter', label: 'keep', short: 'keep' },
    { key: 'esc', label: 'clear', short: 'clear' },
  ];
  const prompt = { label: '/', text: queryOf(store.ui), maxLength: MAX_QUERY_LENGTH, hints, passesKeys: true };
  store.update({ prompt: { ...prompt, onChange: search, onCancel: () => search('') } });
  await readWholeTimeline(store);
}

export function foldQuiet(store: DashboardStore): void {
  const { list, subject } = store.screen;
  if (list?.hidesQuiet && store.ui.quiet !== 'shown') {
    const firstQuiet = store.ui.quiet === 'auto' ? store.rows.find(({ group }) => group === 'quiet') : undefined;
    return store.update({ quiet: 'shown', selected: (firstQuiet ?? subject)?.state.key });
  }
  const staysInSight = subject?.group === 'quiet' ? list?.choices.findLast(({ group }) => group !== 'quiet') : subject;
  store.update({ quiet: 'folded', selected: staysInSight?.state.key });
}
