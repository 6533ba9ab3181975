// Frames of made-up fleets, drawn by the real components.
import chalk from 'chalk';
import { renderToString } from 'ink';
import { Screen } from '../../components/Dashboard.tsx';
import { printSession } from '../../components/print-session.tsx';
import { planScreen } from '../../components/screen.ts';
import { INITIAL_UI } from '../../components/ui-state.ts';
import { Clock } from '../../src/view/clock.ts';
import { paint } from '../../src/view/paint.ts';
import { listRows } from '../../src/view/rows.ts';
import { fleetOf, NOW } from './states.ts';

export function frameOf(sessions, [columns, rows], { hosts, ui, fresh = [], ...more } = {}) {
  const fleet = fleetOf(sessions, hosts);
  return {
    fleet,
    rows: listRows(fleet.sessions, ({ key }) => fresh.includes(key)),
    ui: { ...INITIAL_UI, ...ui },
    size: { columns, rows },
    clock: new Clock(NOW),
    since: 3 * 86_400_000,
    demo: false,
    homeVariables: ['CODEX_HOME', 'CLAUDE_CONFIG_DIR'],
    summaryOf: () => undefined,
    ...more,
  };
}

export const screenOf = (frame) => planScreen(frame, frame.ui);

export function drawFrame(frame, colour = false) {
  chalk.level = Number(colour);
  return renderToString(<Screen screen={screenOf(frame)} />, { columns: frame.size.columns });
}

/** The dashboard as plain text. */
export const drawn = (sessions, size, more) => drawFrame(frameOf(sessions, size, more));

/** What `fleetwatch show` prints. */
export const printed = (frame, row = frame.rows[0]) => printSession(row, frame, { colour: false, wraps: true });

export const textOf = (lines) => lines.map((line) => paint(line, false).trimEnd()).join('\n');
