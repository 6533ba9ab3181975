import type { Fleet } from '../src/fleet/fleet.ts';
import type { Away } from '../src/features/away/index.ts';
import type { BackgroundSearch } from '../src/features/history/search/background.ts';
import type { Answers } from '../src/features/answer/index.ts';
import type { Seen } from '../src/features/seen/seen.ts';
import type { Reviews } from '../src/features/review/reviews.ts';
import type { Round } from '../src/features/triage/round.ts';
import type { Triage } from '../src/features/triage/triage.ts';
import type { Summaries } from '../src/features/summary/summaries.ts';
import { chunkedFilter } from '../src/text/chunks.ts';
import { memoised } from '../src/text/memo.ts';
import type { Panes } from '../src/features/panes/panes.ts';
import { Clock } from '../src/view/clock.ts';
import { textWords } from '../src/view/find.ts';
import type { Frame } from '../src/view/frame.ts';
import type { Size } from '../src/view/line.ts';
import { findRow, inOrderOf, rowLister, type ListRow } from '../src/view/rows.ts';
import { AnswerMemory } from './answer/state.ts';
import { planScreen, type ScreenPlan } from './screen.ts';
import { INITIAL_UI, type DrillInState, type UiState } from './ui-state.ts';

/** All that the dashboard needs from outside. */
export interface DashboardServices extends Pick<Frame, 'since' | 'demo' | 'homeVariables'> {
  fleet: Fleet;
  seen: Seen;
  triage: Triage;
  /** Absent in the demo, whose folders are made up. */
  reviews?: Reviews;
  panes: Panes;
  away: Away;
  search: BackgroundSearch;
  summaries?: Summaries;
  /** Absent while the config says `read_only`. */
  answers?: Answers;
  now: () => number;
  colour: boolean;
  mouse?: boolean;
  /** Quit after going to a pane. */
  popup: boolean;
}

type Timer = 'data' | 'clock' | 'hold' | 'message';

/** The least time between frames drawn for new data. Each host paces its own changes; this is for many hosts at once. */
const DATA_INTERVAL_MS = 50;
/** Rows keep their order for this long after a key, so that none moves from under the next key. */
const HOLD_MS = 2000;
const MESSAGE_MS = 4000;

const listerFor = memoised(({ seen, triage, away }: DashboardServices, _marksVersion: number) =>
  rowLister({ isNew: seen.isNew, choices: triage, wasCutOff: away.wasCutOff }),
);
const snoozedAmong = chunkedFilter(({ triaged }: ListRow) => triaged.snoozedUntil !== undefined);

/** Holds the interface's state, and decides when to draw: at once for a key, and otherwise as seldom as it can. */
export class DashboardStore {
  readonly services: DashboardServices;
  readonly answering = new AnswerMemory();
  ui: UiState = INITIAL_UI;
  since: number;
  rows: readonly ListRow[] = [];
  screen: ScreenPlan;
  /** What `n` has visited. */
  round: Round = { visited: [] };
  #size: Size;
  #onChange: (() => void) | undefined;
  #held: readonly ListRow[] | undefined;
  #marksVersion = 0;
  #summaryProblem: string | undefined;
  #dataDrawnAt = -Infinity;
  readonly #timers = new Map<Timer, NodeJS.Timeout>();

  constructor(services: DashboardServices, size: Size) {
    this.services = services;
    this.since = services.since;
    this.#size = size;
    this.screen = this.#plan();
  }

  /** Follows the fleet and the clock until the function that it returns is called. */
  readonly subscribe = (onChange: () => void): (() => void) => {
    const { fleet, seen, away, search, summaries, panes } = this.services;
    const onData = (): void => this.#onData();
    const ends = [
      fleet.subscribe(onData),
      this.services.triage.subscribe(onData),
      panes.screen.subscribe(onData),
      this.services.reviews?.subscribe(onData),
      summaries?.subscribe(() => this.#onSummaries()),
      search.subscribe(onData),
      ...[seen, away].map(({ subscribe }) =>
        subscribe(() => {
          this.#marksVersion++;
          onData();
        }),
      ),
    ];
    this.#onChange = onChange;
    this.update({});
    return () => {
      this.#onChange = undefined;
      for (const end of ends) end?.();
      for (const timer of this.#timers.values()) clearTimeout(timer);
      this.#timers.clear();
    };
  };

  update(change: Partial<UiState>): void {
    this.ui = { ...this.ui, ...change };
    if (change.find !== undefined) this.services.search.setWords(textWords(change.find));
    const before = this.screen.subject?.state.key;
    this.screen = this.#plan();
    const key = this.screen.subject?.state.key;
    if (key !== undefined && key !== before) this.services.fleet.focus(key);
    this.services.reviews?.select(this.screen.subject?.state, this.ui.drillIns.length > 0);
    this.services.panes.screen.follow(this.#onChange && this.screen.drillIn?.row.state);
    this.#onChange?.();
  }

  updateDrillIn(change: Partial<DrillInState>): void {
    const { drillIns } = this.ui;
    this.update({
      drillIns: drillIns.map((opened) => (opened === drillIns.at(-1) ? { ...opened, ...change } : opened)),
    });
  }

  resize(size: Size): void {
    if (size === this.#size) return;
    this.#size = size;
    this.update({});
  }

  redrawAt(moment: number): void {
    this.#after('clock', moment - this.services.now(), () => this.update({}));
  }

  /** Called before a key acts, so that it acts on the row that the user saw selected. */
  holdRows(): void {
    this.services.away.noteKey();
    const { mode, subject, cursor } = this.screen;
    const selection = mode === 'table' && subject ? { selected: subject.state.key, selectedAt: cursor.index } : {};
    this.ui = { ...this.ui, ...selection, message: undefined };
    this.#held = this.rows;
    this.#after('hold', HOLD_MS, () => this.releaseRows());
  }

  releaseRows(): void {
    this.#held = undefined;
    this.update({});
  }

  showMessage(message: string): void {
    this.update({ message });
    this.#after('message', MESSAGE_MS, () => this.update({ message: undefined }));
  }

  #onSummaries(): void {
    const problem = this.services.summaries?.problem();
    if (problem !== undefined && problem !== this.#summaryProblem) this.showMessage(`No summary: ${problem}`);
    this.#summaryProblem = problem;
    this.#onData();
  }

  #onData(): void {
    if (this.#timers.has('data')) return;
    const wait = Math.min(DATA_INTERVAL_MS, this.#dataDrawnAt + DATA_INTERVAL_MS - this.services.now());
    this.#after('data', wait, () => {
      this.#dataDrawnAt = this.services.now();
      this.update({});
    });
  }

  #plan(): ScreenPlan {
    const { fleet, away, search, triage, reviews, summaries, panes, answers, now, demo, homeVariables } = this.services;
    const state = fleet.state();
    // The header's clock brings a frame every minute, so the end of a snooze needs no timer of its own.
    if (snoozedAmong(this.rows).some(({ triaged }) => (triaged.snoozedUntil ?? Infinity) <= now()))
      this.#marksVersion++;
    const fresh = listerFor(this.services, this.#marksVersion + triage.version)(state.sessions);
    this.rows = this.#held ? inOrderOf(this.#held, fresh) : fresh;
    this.ui = { ...this.ui, drillIns: this.ui.drillIns.filter(({ key }) => findRow(this.rows, key)) };
    const frame: Frame = {
      fleet: state,
      rows: this.rows,
      size: this.#size,
      clock: new Clock(now()),
      since: this.since,
      demo,
      homeVariables,
      filter: triage.list.filter,
      reviewOf: reviews?.of,
      absence: away.summary(),
      search: search.progress(),
      summaryOf: (session) => summaries?.of(session) ?? (summaries?.isPending(session) ? 'summarising…' : undefined),
      screenOf: panes.screen.rowsOf,
      takesPrompt: ({ key }) => answers !== undefined && answers.whyNoPrompt(key) === undefined,
    };
    return planScreen(frame, this.ui);
  }

  #after(name: Timer, delay: number, act: () => void): void {
    clearTimeout(this.#timers.get(name));
    if (!this.#onChange) return;
    const fire = (): void => {
      this.#timers.delete(name);
      act();
    };
    this.#timers.set(name, setTimeout(fire, Math.max(0, delay)));
  }
}
