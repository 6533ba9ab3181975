import type { Fleet } from '../src/fleet/fleet.ts';
import type { SessionState } from '../src/session/state.ts';
import type { Seen } from '../src/features/seen/seen.ts';
import type { Summaries } from '../src/features/summary/summaries.ts';
import { memoised } from '../src/text/memo.ts';
import type { Panes } from '../src/features/panes/panes.ts';
import { Clock } from '../src/view/clock.ts';
import type { Frame } from '../src/view/frame.ts';
import type { Size } from '../src/view/line.ts';
import { paint } from '../src/view/paint.ts';
import { listRows, inOrderOf, findRow, type ListRow } from '../src/view/rows.ts';
import { drawScreen, type Screen } from '../src/view/screen.ts';
import { INITIAL_UI, type UiState } from './ui-state.ts';
import { hintsFor } from './help.ts';

/** All that the dashboard needs from outside. */
export interface Services extends Pick<Frame, 'since' | 'demo' | 'homeVariables'> {
  fleet: Fleet;
  seen: Seen;
  panes: Panes;
  summaries?: Summaries;
  now: () => number;
  colour: boolean;
  /** Quit after going to a pane. */
  popup: boolean;
}

type Timer = 'data' | 'clock' | 'hold' | 'notice';

/** The least time between frames drawn for new data. Each host paces its own news; this is for many at once. */
const DATA_INTERVAL = 50;
const HOLD = 2000;
const NOTICE = 4000;

const paintOnce = memoised(paint);
const arranged = memoised((sessions: readonly SessionState[], seen: Seen, _marksVersion: number) =>
  listRows(sessions, seen.isNew),
);

/** Holds the interface's state, and decides when to draw: at once for a key, and otherwise as seldom as it can. */
export class DashboardStore {
  readonly services: Services;
  ui: UiState = INITIAL_UI;
  since: number;
  rows: readonly ListRow[] = [];
  screen: Screen;
  #size: Size;
  #painted: readonly string[] = [];
  #onPaint: (() => void) | undefined;
  #held: readonly ListRow[] | undefined;
  #marksVersion = 0;
  #summaryProblem: string | undefined;
  #dataDrawnAt = -Infinity;
  readonly #timers = new Map<Timer, NodeJS.Timeout>();

  constructor(services: Services, size: Size) {
    this.services = services;
    this.since = services.since;
    this.#size = size;
    this.screen = this.#draw();
  }

  /** The rows of the screen: the same array until one of them changes. */
  readonly painted = (): readonly string[] => this.#painted;

  /** Follows the fleet and the clock until the function that it returns is called. */
  readonly subscribe = (onPaint: () => void): (() => void) => {
    const { fleet, seen, summaries } = this.services;
    const onData = (): void => this.#onData();
    const ends = [
      fleet.subscribe(onData),
      summaries?.subscribe(() => this.#onSummaries()),
      seen.subscribe(() => {
        this.#marksVersion++;
        onData();
      }),
    ];
    this.#onPaint = onPaint;
    this.update({});
    return () => {
      this.#onPaint = undefined;
      for (const end of ends) end?.();
      for (const timer of this.#timers.values()) clearTimeout(timer);
      this.#timers.clear();
    };
  };

  update(change: Partial<UiState>): void {
    this.ui = { ...this.ui, ...change };
    const before = this.screen.subject?.state.key;
    this.screen = this.#draw();
    const key = this.screen.subject?.state.key;
    if (key !== undefined && key !== before) this.services.fleet.focus(key);
  }

  resize(size: Size): void {
    this.#size = size;
    this.update({});
  }

  /** Before a key acts: what it is aimed at is what was on the screen, and stays where it is for a moment. */
  steady(): void {
    const { mode, subject, cursor } = this.screen;
    const aim = mode === 'table' && subject ? { selected: subject.state.key, selectedAt: cursor.index } : {};
    this.ui = { ...this.ui, ...aim, notice: undefined };
    this.#held = this.rows;
    this.#after('hold', HOLD, () => {
      this.#held = undefined;
      this.update({});
    });
  }

  showMessage(notice: string): void {
    this.update({ notice });
    this.#after('notice', NOTICE, () => this.update({ notice: undefined }));
  }

  #onSummaries(): void {
    const problem = this.services.summaries?.problem();
    if (problem !== undefined && problem !== this.#summaryProblem) this.showMessage(`No summary: ${problem}`);
    this.#summaryProblem = problem;
    this.#onData();
  }

  #onData(): void {
    if (this.#timers.has('data')) return;
    const wait = Math.min(DATA_INTERVAL, this.#dataDrawnAt + DATA_INTERVAL - this.services.now());
    this.#after('data', wait, () => {
      this.#dataDrawnAt = this.services.now();
      this.update({});
    });
  }

  #draw(): Screen {
    const { fleet, seen, summaries, now, demo, homeVariables, colour } = this.services;
    const state = fleet.state();
    const fresh = arranged(state.sessions, seen, this.#marksVersion);
    this.rows = this.#held ? inOrderOf(this.#held, fresh) : fresh;
    this.ui = { ...this.ui, drillIns: this.ui.drillIns.filter(({ key }) => findRow(this.rows, key)) };
    const clock = new Clock(now());
    const frame: Frame = {
      fleet: state,
      rows: this.rows,
      ui: this.ui,
      size: this.#size,
      clock,
      since: this.since,
      demo,
      homeVariables,
      summaryOf: (session) => summaries?.of(session) ?? (summaries?.isPending(session) ? 'summarising…' : undefined),
    };
    const screen = drawScreen(frame, (drawn) => hintsFor(drawn, frame));
    this.#after('clock', clock.changesAt - clock.now, () => this.update({}));

    const painted = screen.lines.map((line) => paintOnce(line, colour));
    if (painted.length !== this.#painted.length || painted.some((row, index) => row !== this.#painted[index])) {
      this.#painted = painted;
      this.#onPaint?.();
    }
    return screen;
  }

  #after(name: Timer, delay: number, act: () => void): void {
    clearTimeout(this.#timers.get(name));
    if (!this.#onPaint) return;
    const fire = (): void => {
      this.#timers.delete(name);
      act();
    };
    this.#timers.set(name, setTimeout(fire, Math.max(0, delay)));
  }
}
