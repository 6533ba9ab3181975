// Runs SQL over `Pages`, with SQLite's official WebAssembly build and a file system of our own below it.
import type { Database as Sqlite, PreparedStatement, Sqlite3Result, Sqlite3Static } from '@sqlite.org/sqlite-wasm';
import type { Json } from '../json.ts';
import { Unreadable } from '../store.ts';
import type { Pages } from './pages.ts';

export type SqlValue = string | number;

const VFS_NAME = 'fleetwatch';
/** As for one line of a transcript. */
const MAX_VALUE_BYTES = 100 * 2 ** 20;
/** A damaged file can make a loop of pages, and a hostile one an endless view. No query of ours takes this many steps. */
const MAX_STEPS = 20_000_000;

/** The pages of the query that is running. Queries are synchronous, so there is only ever one. */
let running: { pages: Pages; missing?: number } | undefined;
let loading: Promise<Sqlite3Static> | undefined;

/** Loading takes a tenth of a second and some 15 MB, so it waits for the first database. */
export async function connect(pages: Pages): Promise<SqliteConnection> {
  loading ??= import('@sqlite.org/sqlite-wasm').then(async ({ default: load }) => withFileSystem(await load()));
  // Node has no WebAssembly under `--jitless`, and cannot reserve its memory under a tight `ulimit -v`.
  const sqlite = await loading.catch((error: Error) => {
    throw new Unreadable(`SQLite could not be loaded (${error.message})`);
  });
  return new SqliteConnection(sqlite, pages);
}

export class SqliteConnection {
  readonly #sqlite: Sqlite3Static;
  readonly #pages: Pages;
  readonly #statements = new Map<string, PreparedStatement>();
  #open: { database: Sqlite; discards: number; pageSize: number } | undefined;

  constructor(sqlite: Sqlite3Static, pages: Pages) {
    this.#sqlite = sqlite;
    this.#pages = pages;
  }

  /** The rows, or else the number of a page that must be fetched first. The engine cannot wait for one. */
  query(sql: string, values: readonly SqlValue[]): Json[] | number {
    const current: typeof running = (running = { pages: this.#pages });
    const outcome = this.#run(sql, values);
    running = undefined;
    if (current.missing !== undefined) return current.missing;
    if (Array.isArray(outcome)) return outcome;
    throw new Unreadable(this.#explain(outcome.code & 0xff, outcome.message));
  }

  close(): void {
    this.#statements.clear();
    this.#open?.database.close();
    this.#open = undefined;
  }

  /** A missing page fails a step, and the library's own `step` would print each failure and throw. So this uses the C calls. */
  #run(sql: string, values: readonly SqlValue[]): Json[] | { code: number; message: string } {
    const { capi, SQLite3Error } = this.#sqlite;
    try {
      const database = this.#database();
      const statement = this.#statements.get(sql) ?? database.prepare(sql);
      this.#statements.set(sql, statement);
      if (values.length > 0) statement.bind(values);
      const [rows, pointer = 0] = [[] as Json[], statement.pointer];
      let [code, names] = [capi.sqlite3_step(pointer), [] as string[]];
      if (code === capi.SQLITE_ROW) names = statement.getColumnNames();
      for (; code === capi.SQLITE_ROW; code = capi.sqlite3_step(pointer))
        rows.push(Object.fromEntries(names.map((name, column) => [name, this.#valueAt(pointer, column)])));
      const message = code === capi.SQLITE_ERROR ? capi.sqlite3_errmsg(database) : '';
      capi.sqlite3_reset(pointer);
      return code === capi.SQLITE_DONE ? rows : { code, message };
    } catch (error) {
      if (error instanceof SQLite3Error) return { code: error.resultCode, message: error.message };
      throw error;
    }
  }

  /** A blob is read as text, since some writers store JSON as one. */
  #valueAt(statement: number, column: number): SqlValue | undefined {
    const { capi } = this.#sqlite;
    const type = capi.sqlite3_column_type(statement, column);
    if (type === capi.SQLITE_NULL) return undefined;
    const isNumber = type === capi.SQLITE_INTEGER || type === capi.SQLITE_FLOAT;
    return isNumber
      ? capi.sqlite3_column_double(statement, column)
      : (capi.sqlite3_column_text(statement, column) ?? '');
  }

  /** The engine keeps the schema and the page size, and what it learnt from discarded pages may be wrong. */
  #database(): Sqlite {
    const { discards, pageSize } = this.#pages;
    if (this.#open?.discards === discards && this.#open.pageSize === pageSize) return this.#open.database;
    this.close();
    const { oo1, capi } = this.#sqlite;
    const database = new oo1.DB({ filename: 'database', flags: 'r', vfs: VFS_NAME });
    this.#open = { database, discards, pageSize };
    capi.sqlite3_limit(database, capi.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
    capi.sqlite3_progress_handler(database, MAX_STEPS, () => 1, 0);
    return database;
  }

  /** The engine's own words can quote the file, so only the name of a missing table or column is passed on. */
  #explain(code: number, message: string): string {
    const { capi } = this.#sqlite;
    const [, kind, name] = /no such (table|column): "?([\w.]{1,60})/.exec(message) ?? [];
    if (name) return `it has no ${kind} ${name}, so it is from a newer version, or is half migrated`;
    if (code === capi.SQLITE_TOOBIG) return `it holds a value of over ${MAX_VALUE_BYTES / 2 ** 20} MiB`;
    if (code === capi.SQLITE_NOTADB) return 'it is not an SQLite database, or is in a newer format';
    return `it is damaged (${capi.sqlite3_js_rc_str(code)})`;
  }
}

/** The engine is shown a plain, read-only file that nobody else uses: the pages of one commit. */
function withFileSystem(sqlite: Sqlite3Static): Sqlite3Static {
  const { capi, wasm } = sqlite;
  // It would write on the dashboard.
  sqlite.config.warn = sqlite.config.error = (): void => {};
  const io = new capi.sqlite3_io_methods();
  const vfs = new capi.sqlite3_vfs();
  Object.assign(io, { $iVersion: 1 });
  // An open file is one pointer, to its methods.
  Object.assign(vfs, { $iVersion: 1, $szOsFile: 4, $mxPathname: 64 });
  const answer = (pointer: number, value: number): 0 => (wasm.poke32(pointer, value), 0);

  // Each method needs a function of its own: one that is shared between two signatures traps.
  const ioMethods = {
    xClose: (): Sqlite3Result => 0,
    xLock: (): Sqlite3Result => 0,
    xUnlock: (): Sqlite3Result => 0,
    xFileControl: (): Sqlite3Result => capi.SQLITE_NOTFOUND,
    xDeviceCharacteristics: (): Sqlite3Result => 0,
    xSectorSize: (): Sqlite3Result => 0,
    xCheckReservedLock: (_file: number, out: number): Sqlite3Result => answer(out, 0),
    xFileSize(_file: number, out: number): Sqlite3Result {
      wasm.poke64(out, BigInt((running?.pages.pageCount ?? 0) * (running?.pages.pageSize ?? 0)));
      return 0;
    },
    xRead(_file: number, out: number, length: number, offset: number | bigint): Sqlite3Result {
      const bytes = bytesAt(Number(offset), length);
      if (!bytes) return capi.SQLITE_IOERR_READ;
      const memory = wasm.heap8u();
      memory.set(bytes, out);
      memory.fill(0, out + bytes.length, out + length);
      return bytes.length < length ? capi.SQLITE_IOERR_SHORT_READ : 0;
    },
  };
  const vfsMethods = {
    xOpen: (_vfs: number, _name: number, file: number): Sqlite3Result => answer(file, io.pointer),
    xAccess: (_vfs: number, _name: number, _flags: number, out: number): Sqlite3Result => answer(out, 0),
    xFullPathname: (_vfs: number, name: number, size: number, out: number): Sqlite3Result => (
      wasm.cstrncpy(out, name, size),
      0
    ),
  };
  sqlite.vfs.installVfs({
    io: { struct: io, methods: ioMethods },
    vfs: { struct: vfs, methods: vfsMethods, name: VFS_NAME },
  });
  return sqlite;
}

/** A read never spans two pages. */
function bytesAt(offset: number, length: number): Buffer | undefined {
  if (!running) return undefined;
  const { pages } = running;
  const [number, start] = [Math.floor(offset / pages.pageSize) + 1, offset % pages.pageSize];
  const page = number > pages.pageCount ? Buffer.alloc(0) : pages.get(number);
  if (!page) running.missing ??= number;
  return page && (number === 1 ? asPlainDatabase(page, pages) : page).subarray(start, start + length);
}

/** Marks the file as having no log, and counts each new state as a change, on which the engine drops its own cache. */
function asPlainDatabase(firstPage: Buffer, { version, pageCount }: Pages): Buffer {
  if (firstPage.length < 100) return firstPage;
  const page = Buffer.from(firstPage);
  if (page[19] === 2) page.fill(1, 18, 20);
  page.writeUInt32BE(version, 24);
  page.writeUInt32BE(pageCount, 28);
  page.writeUInt32BE(version, 92);
  return page;
}
