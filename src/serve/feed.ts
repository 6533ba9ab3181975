import type { Fleet } from '../fleet/fleet.ts';
import type { Row } from '../fleet/row-schema.ts';
import type { SessionState } from '../fleet/state.ts';
import type { Summaries } from '../summary/summaries.ts';

interface Entry {
  row: Row;
  json: string;
}

/** By session key, most urgent first. An entry is the same object for as long as its row is unchanged. */
export type Rows = ReadonlyMap<string, Entry>;

interface Changes {
  rows: Rows;
  changed: Entry[];
  removed: Entry[];
}

/** The fleet as rows, for any number of readers. Nothing is queued: a slow reader skips to the present. */
export interface Feed {
  rows(): Promise<Rows>;
  /** First every row, and then what has changed each time that the reader comes back. */
  changes(until: AbortSignal): AsyncGenerator<Changes>;
}

export function openFeed(
  fleet: Pick<Fleet, 'state' | 'subscribe'>,
  toRows: (states: readonly SessionState[]) => Promise<Row[]>,
  summaries?: Summaries,
): Feed {
  const madeFrom = new WeakMap<Entry, { state: SessionState; summary: string | undefined }>();
  let latest = Promise.resolve<Rows>(new Map());

  async function entryFor(state: SessionState, earlier: Entry | undefined): Promise<Entry[]> {
    const summary = summaries?.of(state);
    const origin = earlier && madeFrom.get(earlier);
    if (earlier && origin?.state === state && origin.summary === summary) return [earlier];
    return (await toRows([state])).map((row) => {
      const json = JSON.stringify(row);
      const entry = earlier?.json === json ? earlier : { row, json };
      madeFrom.set(entry, { state, summary });
      return entry;
    });
  }

  async function update(before: Rows): Promise<Rows> {
    const after = new Map<string, Entry>();
    for (const state of fleet.state().sessions) {
      for (const entry of await entryFor(state, before.get(state.key))) after.set(state.key, entry);
    }
    return after;
  }

  const rows = (): Promise<Rows> => (latest = latest.then(update));

  async function* changes(until: AbortSignal): AsyncGenerator<Changes> {
    let wake = (): void => {};
    const stops = [fleet, summaries].map((store) => store?.subscribe(() => wake()));
    until.addEventListener('abort', () => wake());
    try {
      for (let sent: Rows | undefined; !until.aborted;) {
        const woken = new Promise<void>((resolve) => (wake = resolve));
        const difference = compare(sent ?? new Map(), await rows());
        if (!sent || difference.changed.length + difference.removed.length > 0) yield difference;
        sent = difference.rows;
        await woken;
      }
    } finally {
      for (const stop of stops) stop?.();
    }
  }

  return { rows, changes };
}

function compare(before: Rows, rows: Rows): Changes {
  return {
    rows,
    changed: [...rows].filter(([key, { json }]) => before.get(key)?.json !== json).map(([, entry]) => entry),
    removed: [...before].filter(([key]) => !rows.has(key)).map(([, entry]) => entry),
  };
}

export function asArray(rows: Rows): string {
  return `[${Array.from(rows.values(), ({ json }) => json).join(',')}]`;
}
