import type { SessionState } from '../src/session/state.ts';
import { counted } from '../src/text/counts.ts';
import type { Suspend } from '../src/features/panes/panes.ts';
import { copyable } from '../src/view/detail/request.ts';
import { olderSessions } from '../src/view/first-run.ts';
import { findRow } from '../src/view/rows.ts';
import { HELP } from './help.ts';
import type { ActionName } from './keymap.ts';
import {
  back,
  changeDrillIn,
  foldQuiet,
  goToSection,
  markSeen,
  move,
  open,
  stepCaller,
  stepSection,
} from './navigate.ts';
import type { DashboardStore } from './store.ts';

/** How the dashboard ended: for good, or to start again on the other side of the demo. */
export type DashboardExit = 'quit' | 'toggle-demo';

/** What the keys can do to the terminal and the process. */
export interface Controls {
  exit: (ending: DashboardExit) => void;
  suspend: Suspend;
  /** Stops the process as Ctrl-Z does, and resolves when it is continued. */
  stop: () => Promise<void>;
}

type Action = (store: DashboardStore, controls: Controls, key: string) => void | Promise<void>;

export const actions: Record<ActionName, Action> = {
  down: (store) => move(store, 1),
  up: (store) => move(store, -1),
  pageDown: (store) => move(store, store.screen.cursor.page),
  pageUp: (store) => move(store, -store.screen.cursor.page),
  first: (store) => move(store, -Infinity),
  last: (store) => move(store, Infinity),
  nextCaller: (store) => stepCaller(store, 1),
  previousCaller: (store) => stepCaller(store, -1),
  nextSection: (store) => stepSection(store, 1),
  previousSection: (store) => stepSection(store, -1),
  goToSection: (store, _, key) => goToSection(store, key),
  zoom: (store) =>
    changeDrillIn(store, { zoomed: !store.ui.drillIns.at(-1)?.zoomed, section: store.screen.focused?.section }),
  open,
  back,
  foldQuiet,
  markSeen,
  markAllSeen(store) {
    store.services.seen.mark(store.rows.map(({ state }) => state));
    store.update({});
  },
  find: (store) => store.update({ typing: true }),
  help: (store) => store.update({ page: store.ui.page?.passages === HELP.passages ? undefined : HELP }),
  refresh(store) {
    store.services.fleet.refresh();
    store.showMessage('Looking again.');
  },
  includeOlder,
  copy,
  goToPane,
  summarise: (store) => summarise(store, store.screen.subject ? [store.screen.subject.state] : []),
  // The latest request goes first, so the most urgent is asked for last.
  summariseAll: (store) => summarise(store, store.rows.map(({ state }) => state).reverse()),
  toggleDemo: (_, { exit }) => exit('toggle-demo'),
  stop: (_, { stop }) => stop(),
  quit: (_, { exit }) => exit('quit'),
};

function includeOlder(store: DashboardStore): void {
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

async function copy(store: DashboardStore): Promise<void> {
  const { page } = store.ui;
  const { subject } = store.screen;
  const chosen = page ? page.copy && { what: 'it', text: page.copy } : subject && copyable(subject.state);
  if (!chosen) return store.showMessage('There is nothing to copy.');
  store.showMessage(`Copied ${chosen.what}.`);
  await store.services.panes.copy(chosen.text);
}

async function goToPane(store: DashboardStore, { suspend, exit }: Controls): Promise<void> {
  const { panes, seen, popup } = store.services;
  const key = store.screen.subject?.state.key;
  const state = key === undefined ? undefined : findRow(store.rows, key)?.root.state;
  if (!state) return;
  const arrival = await panes.goTo(state, suspend);
  if (arrival.kind === 'nowhere') return store.showMessage(arrival.message);
  if (arrival.kind === 'resume') {
    const { message, command } = arrival;
    const passages = [{ text: `${message} To resume it:` }, { text: '' }, { text: command, style: 'strong' } as const];
    return store.update({ page: { title: state.project, passages, copy: command, scroll: 0 } });
  }
  seen.mark([state]);
  if (popup) exit('quit');
}

function summarise(store: DashboardStore, states: readonly SessionState[]): void {
  const { summaries } = store.services;
  if (!summaries) return store.showMessage('Summaries are off. To turn them on, give --summary-command.');
  for (const state of states) summaries.request(state);
  store.update({});
}
