// Read-only transactions on a live database. A query that lacks a page is dropped, and run again once that is fetched.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Source } from '../../machine/source/source.ts';
import { asNumber, type Json } from '../json.ts';
import { Unreadable } from '../store.ts';
import { connect, type SqliteConnection, type SqlValue } from './engine.ts';
import { Pages } from './pages.ts';

const MAX_RESTARTS = 50;
const RESTART_PAUSE_MS = 10;
const IDLE_CACHE_BYTES = 4 * 2 ** 20;
const BUSY_CACHE_BYTES = 128 * 2 ** 20;
const ROWS_PER_RANGE = 8;
const MAX_RANGES = 1024;

/** Thrown through a transaction's function to stop it until the pages have come. */
const PAGES_MISSING = new Error('pages are missing');

export class Database {
  readonly #pages: Pages;
  readonly #wanted = new Set<number>();
  #connecting: Promise<SqliteConnection> | undefined;
  /** The end of the line of calls to `#pages`. */
  #queue: Promise<unknown> = Promise.resolve();
  #transactions = 0;

  constructor(source: Pick<Source, 'read' | 'stat'>, path: string) {
    this.#pages = new Pages(source, path);
  }

  /** Moves on to the latest commit. Until then, transactions may go on seeing an earlier one. */
  refresh(): Promise<void> {
    return this.#inTurn(() => this.#pages.refresh());
  }

  /**
   * Gives what `work` makes of one consistent state. It is run several times, so it must have no effects. The pages that
   * all the transactions under way lack are fetched together.
   */
  async read<Result>(work: (sql: Queries) => Result): Promise<Result> {
    const connection = await (this.#connecting ??= connect(this.#pages));
    const pages = this.#pages;
    const queries = new Queries(connection, pages, this.#wanted);
    this.#transactions++;
    try {
      for (let restarts = 0; restarts <= MAX_RESTARTS;) {
        if (!pages.isOpen) {
          if (restarts++ > 1) await sleep(RESTART_PAUSE_MS);
          await this.#inTurn(async () => (pages.isOpen ? undefined : pages.refresh()));
          continue;
        }
        const { discards } = pages;
        const [outcome] = await Promise.allSettled([(async () => work(queries))()]);
        const isMissing = outcome.status === 'rejected' && outcome.reason === PAGES_MISSING;
        // Even an error may come of a page that was overwritten, so it too waits for the check.
        await this.#inTurn(() => (isMissing ? this.#fetchWanted() : pages.verify()));
        if (isMissing || pages.discards !== discards) continue;
        if (outcome.status === 'rejected') throw outcome.reason;
        return outcome.value;
      }
      throw new Unreadable('it is in the middle of a write');
    } finally {
      pages.trim(--this.#transactions === 0 ? IDLE_CACHE_BYTES : BUSY_CACHE_BYTES);
    }
  }

  /** Frees the engine's memory, which is not collected. */
  async close(): Promise<void> {
    (await this.#connecting?.catch(() => undefined))?.close();
  }

  #fetchWanted(): Promise<void> {
    const wanted = [...this.#wanted];
    this.#wanted.clear();
    return this.#pages.fetch(wanted);
  }

  #inTurn(call: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(call);
    this.#queue = done.catch(() => {});
    return done;
  }
}

/** What a transaction can ask. The SQL is always fleetwatch's own, and text from a transcript only ever a bound value. */
export class Queries {
  readonly #connection: SqliteConnection;
  readonly #pages: Pages;
  readonly #wanted: Set<number>;
  /** What earlier runs of this transaction found, while the state is the same. */
  #answers = { version: -1, rows: new Map<string, Json[]>() };

  constructor(connection: SqliteConnection, pages: Pages, wanted: Set<number>) {
    this.#connection = connection;
    this.#pages = pages;
    this.#wanted = wanted;
  }

  all(sql: string, ...values: SqlValue[]): Json[] {
    return this.each(sql, [values]).flat();
  }

  /** One query for each list of values. A single query finds its missing pages one round trip at a time, and these at once. */
  each(sql: string, valueLists: readonly (readonly SqlValue[])[]): Json[][] {
    const answers = valueLists.map((values) => this.#tryQuery(sql, values));
    if (answers.includes(undefined)) throw PAGES_MISSING;
    return answers as Json[][];
  }

  /** Runs each, so that the pages that they lack are fetched in one round trip. */
  together(...queries: (() => Json[])[]): Json[][] {
    const answers = queries.map((query) => {
      try {
        return query();
      } catch (error) {
        if (error === PAGES_MISSING) return undefined;
        throw error;
      }
    });
    if (answers.includes(undefined)) throw PAGES_MISSING;
    return answers as Json[][];
  }

  /** These columns of the rows with these rowids, in that order. */
  byRowid(table: string, columns: string, keys: readonly Json[]): Json[] {
    const rowids = keys.map(({ rowid }) => [asNumber(rowid) ?? 0]);
    return this.each(`SELECT rowid AS rowid, ${columns} FROM ${table} WHERE rowid = ?`, rowids).flat();
  }

  /** These columns of a whole table. If pages are missing, it is read in many ranges so that they are found at once. */
  scan(table: string, columns: string): Json[] {
    const whole = this.#tryQuery(`SELECT ${columns} FROM ${table}`, []);
    if (whole) return whole;
    const last = asNumber(this.all(`SELECT max(rowid) AS rowid FROM ${table}`)[0]?.rowid) ?? 0;
    const step = Math.max(ROWS_PER_RANGE, Math.ceil(last / MAX_RANGES));
    const ranges = Array.from({ length: Math.ceil(last / step) }, (_, at) => [at * step, (at + 1) * step]);
    this.each(`SELECT count(*) FROM (SELECT ${columns} FROM ${table} WHERE rowid > ? AND rowid <= ? LIMIT -1)`, ranges);
    throw PAGES_MISSING;
  }

  /** The names of a table's columns; none if there is no such table. */
  columns(table: string): Set<unknown> {
    return new Set(this.all('SELECT name FROM pragma_table_info(?)', table).map(({ name }) => name));
  }

  #tryQuery(sql: string, values: readonly SqlValue[]): Json[] | undefined {
    const { version } = this.#pages;
    if (this.#answers.version !== version) this.#answers = { version, rows: new Map() };
    const key = `${values.join('\0')}\0${sql}`;
    const answer = this.#answers.rows.get(key) ?? this.#connection.query(sql, values);
    if (typeof answer === 'number') this.#wanted.add(answer);
    else this.#answers.rows.set(key, answer);
    return typeof answer === 'number' ? undefined : answer;
  }
}
