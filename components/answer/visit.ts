import { findRow } from '../../src/view/rows.ts';
import { goToPane } from '../actions.ts';
import type { DashboardStore } from '../store.ts';
import type { Controls } from '../use-controls.ts';

/** Goes to the agent's pane, and comes back once the agent has been set to work. */
export async function visit(store: DashboardStore, controls: Controls): Promise<void> {
  const { panes, seen, popup, now } = store.services;
  const state = findRow(store.rows, store.screen.subject?.state.key ?? '')?.root.state;
  if (!state?.presence.pane || popup) return goToPane(store, controls);
  seen.mark([state]);
  const result = await panes.visit(state, controls.suspend, () => store.answering.exposure.restart(now()));
  if (result.kind === 'nowhere') store.showMessage(result.message);
}
