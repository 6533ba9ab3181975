import { render } from 'ink';
import { PassThrough } from 'node:stream';
import { act } from 'react';
import { stripVTControlCharacters } from 'node:util';
import { onTestFinished, vi } from 'vitest';
import { Dashboard } from '../../components/Dashboard.tsx';
import { openAway } from '../../src/features/away/index.ts';
import { NO_SEARCH } from '../../src/features/history/search/background.ts';
import { openLiveScreen } from '../../src/features/panes/live-screen.ts';
import { openSeen } from '../../src/features/seen/seen.ts';
import { Triage } from '../../src/features/triage/triage.ts';
import { ago, fleetOf, NOW } from '../support/states.ts';

export const KEYS = {
  enter: '\r',
  esc: '\x1b',
  tab: '\t',
  up: '\x1b[A',
  down: '\x1b[B',
  pageDown: '\x1b[6~',
  backspace: '\x7f',
};

const spy = vi.fn<(...args: unknown[]) => unknown>;

/** The dashboard over a fleet that the test changes by hand, on a clock that it moves. */
export async function openDashboard(sessions, { hosts, ...more } = {}) {
  vi.stubGlobal('IS_REACT_ACT_ENVIRONMENT', true);
  vi.useFakeTimers({ now: NOW, toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  let state = fleetOf(sessions, hosts);
  const listeners = new Set();
  const fleet = {
    state: spy(() => state),
    subscribe: (listener) => (listeners.add(listener), () => listeners.delete(listener)),
    focus: spy(),
    setSince: spy(),
    refresh: spy(),
    include: spy(),
    events: spy(async function* () {}),
    eventsAt: spy(async () => []),
  };
  const panes = {
    goTo: spy(async () => ({ kind: 'arrived' })),
    copy: spy(async () => {}),
    isOwnPaneHidden: spy(async () => false),
    screen: openLiveScreen([]),
  };
  const services = {
    fleet,
    panes,
    away: openAway({ fleet: { state: () => state, subscribe: () => () => {} }, hosts: [], now: Date.now }),
    search: { setWords: spy(), progress: () => NO_SEARCH, subscribe: () => () => {} },
    seen: openSeen({ from: ago(30) }),
    triage: new Triage(undefined, Date.now),
    now: Date.now,
    since: 1000,
    demo: false,
    homeVariables: [],
    colour: false,
    popup: false,
    ...more,
  };
  const job = { stop: spy(), onStopSignal: () => () => {} };

  // Without incremental rendering, Ink writes each frame whole, and only if it differs from the last.
  const frames = [];
  const stdin = Object.assign(new PassThrough(), { isTTY: true, setRawMode() {}, ref() {}, unref() {} });
  const stdout = Object.assign(new PassThrough(), { columns: 100, rows: 30 });
  stdout.write = (data, done) => {
    const text = stripVTControlCharacters(data);
    if (text.trim()) frames.push(text.replace(/\n$/, ''));
    done?.();
    return true;
  };
  const options = { stdin, stdout, interactive: true, exitOnCtrlC: false, patchConsole: false, maxFps: 0 };
  const app = await act(async () => render(<Dashboard services={services} job={job} />, options));
  onTestFinished(() => {
    vi.stubGlobal('IS_REACT_ACT_ENVIRONMENT', true);
    act(() => app.unmount());
    vi.useRealTimers();
    // The next test may draw a still frame, which Ink does outside `act`.
    vi.stubGlobal('IS_REACT_ACT_ENVIRONMENT', false);
  });

  const wait = (ms) => act(() => vi.advanceTimersByTimeAsync(ms));
  const screen = () => frames.at(-1);
  return {
    ...services,
    frames,
    isOpen: () => listeners.size > 0,
    wait,
    screen,
    selected: () => /^›.*/m.exec(screen())?.[0],
    /** The names in the table, from the top down. */
    names: () =>
      [
        ...screen().matchAll(
          /^[ ›] \S (?:approve|answer|error|crashed|looping|stalled|overlap|new|active|snoozed|idle|done) +\w+ {2}(?:└ )?(\S+)/gm,
        ),
      ].map(([, name]) => name),
    press: async (...keys) => {
      for (const key of keys) {
        await act(async () => void stdin.write(key));
        // Ink waits to see whether Esc begins a longer sequence.
        if (key.endsWith(KEYS.esc)) await wait(25);
      }
    },
    change: (next) => {
      state = fleetOf(next, hosts);
      for (const listener of listeners) listener();
    },
  };
}
