import type { Away } from '../src/features/away/index.ts';
import type { FleetEvent } from '../src/features/away/events.ts';
import { memoised } from '../src/text/memo.ts';
import { eventLines } from '../src/view/history/away.ts';
import type { ListRow } from '../src/view/rows.ts';
import { StyledText } from './layout.tsx';
import type { DashboardStore } from './store.ts';
import type { Page } from './ui-state.ts';

const TITLE = 'Events';
const MAX_EVENTS = 1000;

const eventRows = memoised(
  (events: readonly FleetEvent[], rows: readonly ListRow[], leftAt: number | undefined, width: number) =>
    eventLines(events.slice(-MAX_EVENTS), rows, leftAt, width).map((line, index) => (
      <StyledText key={index} line={line} />
    )),
);

/** It opens at its end, and stays there as events come in until the user scrolls. */
function eventsPage(away: Away): Page {
  return {
    title: TITLE,
    scroll: Infinity,
    rows: (width, { rows }) => eventRows(away.events(), rows, away.leftAt(), width),
  };
}

export function toggleEvents(store: DashboardStore): void {
  const { away } = store.services;
  away.dismiss();
  store.update({ page: store.ui.page?.title === TITLE ? undefined : eventsPage(away) });
}
