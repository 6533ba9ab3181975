// The store of a vendor that keeps all its sessions in one SQLite database.
import type { FileChange, FileInfo } from '../../machine/source/source.ts';
import { isObject, type Json, parseJson } from '../json.ts';
import { pathInHome } from '../moved.ts';
import {
  type OpenStore,
  type ReadRange,
  type RecordBatch,
  type RecordPlace,
  type SessionStore,
  type StoreContext,
  type StoredRecord,
  type Transcript,
  Unreadable,
} from '../store.ts';
import { Database, type Queries } from './database.ts';
import { remembered } from './remembered.ts';

/** A session's share of the file is not known without reading it, and a size serves only to order work. */
const ASSUMED_SESSION_BYTES = 64 * 1024;

/** How a vendor's tables hold its sessions. Each function is a transaction, and may be run several times. */
export interface DatabaseLayout<Cursor> {
  /** Relative to the home. */
  path: string;
  sessions(sql: Queries): ListedSession[];
  /** What else the database holds that ought to be shown and is not, in words for the user. */
  warning?(sql: Queries): string | undefined;
  /** The next records of a session. It throws `Rewritten` if those before the cursor have been removed. */
  read(sql: Queries, id: string, after: Cursor | undefined): RecordBatch<Cursor> & { hasMore: boolean };
  /** A cursor from which `read` gives the record at this offset, and just enough besides to make sense of it. */
  cursorAt?(offset: number): Cursor;
  /** A cursor from which `read` gives the session's facts and its last few records: enough for a row. */
  tail?: Cursor;
}

export interface ListedSession extends Pick<Transcript, 'id' | 'parent'> {
  modifiedAt: number;
  /** Differs whenever its records do. */
  revision: string;
}

interface SessionList {
  sessions: readonly ListedSession[];
  warning?: string;
}

const NO_SESSIONS: SessionList = { sessions: [] };

/** The files to watch. Its `-shm` is written through a mapping, which raises no notification. */
export function databaseFiles({ path }: Pick<DatabaseLayout<never>, 'path'>): string[] {
  return [path, `${path}-wal`];
}

export function databaseStore<Cursor>(layout: DatabaseLayout<Cursor>): OpenStore {
  return (context) => new DatabaseStore(layout, context);
}

/** A row whose JSON column is parsed into `data`. One that is not JSON counts as a bad line. */
export function storedRow(offset: number, json: unknown, fields: Json): StoredRecord {
  const text = typeof json === 'string' ? json : '';
  const data = parseJson(text);
  const isWhole = isObject(data) || Array.isArray(data);
  return { offset, length: text.length, ...(isWhole ? { record: { ...fields, data } } : { damage: {} }) };
}

class DatabaseStore<Cursor> implements SessionStore<Cursor> {
  readonly transcripts = new Map<string, Transcript>();
  warning: string | undefined;
  readonly #layout: DatabaseLayout<Cursor>;
  readonly #context: StoreContext;
  readonly #path: string;
  readonly #database: Database;
  readonly #files = new Map<string, FileInfo | undefined>();
  #hasListed = false;

  constructor(layout: DatabaseLayout<Cursor>, context: StoreContext) {
    this.#layout = layout;
    this.#context = context;
    this.#path = pathInHome(context, layout.path);
    this.#database = new Database(context.source, this.#path);
  }

  async update(changes: readonly FileChange[]): Promise<string[]> {
    const paths = databaseFiles({ path: this.#path });
    const own = changes.filter(({ path }) => paths.includes(path));
    if (own.length === 0) return [];
    for (const { path, file } of own) this.#files.set(path, file);
    const file = this.#files.get(this.#path);
    try {
      const { sessions, warning } = file ? await this.#list(paths.map((path) => this.#files.get(path))) : NO_SESSIONS;
      this.warning = warning && `${this.#path}: ${warning}`;
      return this.#replaceTranscripts(sessions, file?.inode ?? '');
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      // The sessions that were listed before stay as they were.
      this.warning = `${this.#path} cannot be read: ${error.message}`;
      return [];
    }
  }

  async *read({ id }: Transcript, { after, until }: ReadRange<Cursor>): AsyncGenerator<RecordBatch<Cursor>> {
    for (let cursor = after, hasMore = until !== 0; hasMore;) {
      const from = cursor;
      const batch = await this.#database.read((sql) => this.#layout.read(sql, id, from));
      ({ cursor, hasMore } = batch);
      yield { records: batch.records, cursor: batch.cursor };
    }
  }

  rangeAround(_transcript: Transcript, { offset }: RecordPlace): ReadRange<Cursor> {
    return { after: this.#layout.cursorAt?.(offset) };
  }

  /** Over a link, fifty whole sessions would hold up the first rows for seconds. The tail alone stands in for each. */
  ends(): { head: ReadRange<Cursor>; tail: ReadRange<Cursor> } | undefined {
    const { tail } = this.#layout;
    return tail && this.#context.isRemote ? { head: { until: 0 }, tail: { after: tail } } : undefined;
  }

  async #list(files: readonly (FileInfo | undefined)[]): Promise<SessionList> {
    const list = async (): Promise<SessionList> => {
      await this.#database.refresh();
      // An agent makes the file before it makes any table.
      return this.#database.read((sql) =>
        sql.all('SELECT 1 FROM sqlite_schema LIMIT 1').length > 0
          ? { sessions: this.#layout.sessions(sql), warning: this.#layout.warning?.(sql) }
          : NO_SESSIONS,
      );
    };
    const cache = this.#hasListed ? undefined : this.#context.cache;
    this.#hasListed = true;
    return remembered(cache, this.#path, files, list);
  }

  #replaceTranscripts(sessions: readonly ListedSession[], inode: string): string[] {
    const gone = new Set(this.transcripts.keys());
    const changed: string[] = [];
    for (const { id, parent, modifiedAt, revision } of sessions) {
      const before = this.transcripts.get(id);
      gone.delete(id);
      if (before?.revision === revision && before.file.inode === inode && before.parent === parent) continue;
      const file = { path: this.#path, inode, size: ASSUMED_SESSION_BYTES, modifiedAt };
      this.transcripts.set(id, { id, parent, revision, file });
      changed.push(id);
    }
    for (const id of gone) this.transcripts.delete(id);
    return [...changed, ...gone];
  }
}
