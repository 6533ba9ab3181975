import type { Fleet } from '../../fleet/fleet.ts';
import type { Row } from '../../session/row-schema.ts';
import type { SessionState } from '../../session/state.ts';

/** A row also changes when its summary does. */
interface SummarySource extends Pick<Fleet, 'subscribe'> {
  of: (state: SessionState) => string | undefined;
}

interface FeedEntry {
  row: Row;
  json: string;
}

/** By session key, most urgent first. An entry is the same object for as long as its row is unchanged. */
export type FeedRows = ReadonlyMap<string, FeedEntry>;

interface FeedChanges {
  rows: FeedRows;
  changed: FeedEntry[];
  removed: FeedEntry[];
}

/** The fleet as rows, for any number of readers. Nothing is queued: a slow reader skips to the present. */
export interface Feed {
  rows(): FeedRows;
  /** First every row, and then what has changed each time that the reader comes back. */
  changes(until: AbortSignal): AsyncGenerator<FeedChanges>;
}

export function openFeed(
  fleet: Pick<Fleet, 'state' | 'subscribe'>,
  toRow: (state: SessionState) => Row,
  summaries?: SummarySource,
): Feed {
  const madeFrom = new WeakMap<FeedEntry, { state: SessionState; summary: string | undefined }>();
  let latest: FeedRows = new Map();

  function entryFor(state: SessionState): FeedEntry {
    const [earlier, summary] = [latest.get(state.key), summaries?.of(state)];
    const origin = earlier && madeFrom.get(earlier);
    if (earlier && origin?.state === state && origin.summary === summary) return earlier;
    const row = toRow(state);
    const json = JSON.stringify(row);
    const entry = earlier?.json === json ? earlier : { row, json };
    madeFrom.set(entry, { state, summary });
    return entry;
  }

  const rows = (): FeedRows => (latest = new Map(fleet.state().sessions.map((state) => [state.key, entryFor(state)])));

  async function* changes(until: AbortSignal): AsyncGenerator<FeedChanges> {
    let wake = (): void => {};
    const stops = [fleet, summaries].map((store) => store?.subscribe(() => wake()));
    until.addEventListener('abort', () => wake());
    try {
      for (let sent: FeedRows | undefined; !until.aborted;) {
        const woken = new Promise<void>((resolve) => (wake = resolve));
        const difference = compare(sent ?? new Map(), rows());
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

function compare(before: FeedRows, rows: FeedRows): FeedChanges {
  return {
    rows,
    changed: [...rows].filter(([key, { json }]) => before.get(key)?.json !== json).map(([, entry]) => entry),
    removed: [...before].filter(([key]) => !rows.has(key)).map(([, entry]) => entry),
  };
}

export function asArray(rows: FeedRows): string {
  return `[${Array.from(rows.values(), ({ json }) => json).join(',')}]`;
}
