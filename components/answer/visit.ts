import { findRow } from '../../src/view/rows.ts';
import { goToPane } from '../actions.ts';
import type { DashboardStore } from '../store.ts';
import type { Controls } from '../use-controls.ts';

/** Goes to the agent's pane, and comes back once the agent has been set to work. */
export async function visit(store: DashboardStore, controls: Controls): Promise<void> {
  const { panes, seen, popup } = store.services;
  const state = findRow(store.rows, store.screen.subject?.state.key ?? '')?.root.state;
  if (!state?.presence.pane || popup) return goToPane(store, controls);
  seen.mark([state]);
  const result = await panes.visit(state, controls.suspend, () => countAsUnseen(store));
  if (result.kind === 'nowhere') store.showMessage(result.message);
}

/** The user has been elsewhere, and may be in mid-word as the dashboard returns. So the half second starts again. */
export function countAsUnseen(store: DashboardStore): void {
  store.answering.exposure.note(undefined, store.services.now());
  store.update({});
}
