// The keys that reach into the past: a search's matches, the start of a long timeline, and resuming.
import { setTimeout as sleep } from 'node:timers/promises';
import type { TimelineEntry } from '../src/session/session.ts';
import { withSubagents } from '../src/session/state.ts';
import { wholeTimeline } from '../src/session/whole-timeline.ts';
import { isNarrow } from '../src/view/frame.ts';
import { located } from '../src/view/paths.ts';
import { findRow, type ListRow } from '../src/view/rows.ts';
import type { DashboardStore } from './store.ts';
import { drillInOf } from './ui-state.ts';
import type { Controls } from './use-controls.ts';

const FOLD_CHECK_MS = 50;

const reading = new WeakMap<DashboardStore, { key: string; entries: Promise<TimelineEntry[]> }>();

/** Reads the open session's older entries, unless its timeline is whole. Resolves to whether that session is still open. */
export async function readWholeTimeline(store: DashboardStore): Promise<boolean> {
  const state = store.screen.subject?.state;
  if (!state || !lacksOlderEntries(store)) return true;
  const { key } = state;
  const underWay = reading.get(store);
  const entries = underWay?.key === key ? underWay.entries : wholeTimeline(store.services.fleet.events(state));
  reading.set(store, { key, entries });
  store.showMessage('Reading the whole transcript…');
  const whole = await entries.finally(() => reading.delete(store));
  if (store.ui.drillIns.at(-1)?.key !== key) return false;
  store.update({ message: undefined });
  store.updateDrillIn({ wholeTimeline: whole });
  return true;
}

export function lacksOlderEntries({ screen: { subject, drillIn } }: DashboardStore): boolean {
  const session = drillIn && subject?.state.session;
  return session !== undefined && session.entryCount > session.timeline.length;
}

/** Puts the cursor of the drill-in that has just opened on the entry that the search found. */
export async function goToMatch(store: DashboardStore, { state, findMatch }: ListRow): Promise<void> {
  const match = findMatch?.();
  if (!match?.place) return;
  const { offset, path } = match.place;
  const subagent = withSubagents(state.subagents).find(({ id }) => id === match.subagentId);
  if (match.subagentId !== undefined && !subagent) return;
  if (subagent) store.update({ drillIns: [...store.ui.drillIns, drillInOf(subagent.key)] });

  const timeline = (): readonly TimelineEntry[] => store.screen.subject?.state.session.timeline ?? [];
  const indexOfMatch = (): number =>
    timeline().findIndex(({ place }) => place?.offset === offset && place?.path === path);
  // Until a session has been folded whole, its entries are numbered from its tail.
  const { key } = subagent ?? state;
  while (store.screen.subject?.state.key === key && !store.screen.subject.state.complete) await sleep(FOLD_CHECK_MS);
  if (store.ui.drillIns.at(-1)?.key !== key) return;
  if (indexOfMatch() < 0 && !(await readWholeTimeline(store))) return;
  if (indexOfMatch() < 0) return;

  const number = (store.screen.subject?.state.session.entryCount ?? 0) - timeline().length + indexOfMatch();
  // Reads of one file share a row, which has the number of the first.
  const items = store.screen.drillIn?.sections.find(({ name }) => name === 'timeline')?.items;
  const id = items?.findLast((item) => Number(item.id) <= number)?.id;
  store.updateDrillIn({ section: 'timeline', cursors: { timeline: id } });
}

export async function resume(store: DashboardStore, controls: Controls, folder?: string): Promise<void> {
  const { panes, popup } = store.services;
  const key = store.screen.subject?.state.key;
  const state = key === undefined ? undefined : findRow(store.rows, key)?.root.state;
  if (!state) return;
  const outcome = await panes.resume(state, controls.suspend, folder);
  if (outcome.kind === 'refused') return store.showMessage(outcome.message);
  if (outcome.kind === 'resumed')
    return popup ? controls.exit('quit') : store.showMessage('Resumed in a new tmux window.');

  const host = store.screen.frame.fleet.hosts.find(({ name }) => name === state.host);
  const repository = located(outcome.repository, host);
  const label = isNarrow(store.screen.frame.size)
    ? `Folder gone. Use ${repository}?`
    : `Its folder is gone. Resume in ${repository}?`;
  const hints = [
    { key: 'enter', label: 'resume there', short: 'yes' },
    { key: 'esc', label: 'cancel', short: 'no' },
  ];
  store.update({
    selected: state.key,
    prompt: { label, text: '', maxLength: 0, hints, onSubmit: () => resume(store, controls, outcome.repository) },
  });
}
