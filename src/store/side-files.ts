// The files beside the transcripts: status files, locks, titles and logs.
import { batched } from '../machine/batched.ts';
import { type FileList, isBelow, isSameFile } from '../machine/source/file-list.ts';
import { type ByteRange, type FileInfo, type Source, Unreachable } from '../machine/source/source.ts';
import { collect, readAfter, readBytes } from './bytes.ts';
import { type Json, parseJson } from './json.ts';
import { readRecords } from './jsonl.ts';
import { cursorAt, type LineCursor, LineSplitter } from './lines.ts';
import { Database } from './sqlite/database.ts';
import { remembered } from './sqlite/remembered.ts';
import { databaseFiles } from './sqlite/store.ts';
import { type ByteReader, type HostCache, Rewritten, Unreadable } from './store.ts';

const MAX_WHOLE_FILE_BYTES = 16 * 2 ** 20;

/** By absolute path. Asking is cheap, since each answer is kept until its file changes. */
export interface SideFiles {
  /** The files directly inside one of the watched folders or below; `undefined` if there is no such folder. */
  inside(folder: string): readonly FileInfo[] | undefined;
  text(path: string): Promise<string | undefined>;
  /** While a rewritten file is torn, its last whole value, until the next poll. */
  json(path: string): Promise<unknown>;
  /** Folds an appended file of JSON lines, reading only new bytes. */
  fold<Value>(path: string, reducer: Reducer<Value>): Promise<Value | undefined>;
  /** The rows of a table in an SQLite database, of these columns; `undefined` if they cannot be read. */
  table(path: string, table: string, columns: string): Promise<Json[] | undefined>;
}

export interface Reducer<Value> {
  start(): Value;
  /** For a log whose lines are not JSON. */
  parse?(line: string): Json | undefined;
  step(value: Value, record: Json): void;
  /** Begin this near the end of a long file. */
  lastBytes?: number;
}

/** The folders that are watched, whether each exists, and the files below them. */
export interface WatchedFolders {
  exists: ReadonlyMap<string, boolean>;
  files: FileList;
}

type AnswerForm = 'text' | 'json' | 'fold' | 'table';
type CachedAnswers = Partial<Record<AnswerForm, { file: FileInfo; value: Promise<unknown> }>>;

interface FoldedLog<Value> {
  inode: string;
  cursor: LineCursor;
  value: Value;
}

export class SideFileCache implements SideFiles {
  readonly #source: Source;
  readonly #cache: HostCache | undefined;
  readonly #bytes: ByteReader;
  readonly #watched: WatchedFolders;
  readonly #stat: (path: string) => Promise<FileInfo | undefined>;
  /** Nothing announces a change to a file outside the watched folders, so these are polled. */
  readonly #unwatched = new Map<string, Promise<FileInfo | undefined>>();
  readonly #answers = new Map<string, CachedAnswers>();
  /** A read can fail with no change to the file, as when no descriptor is free, so these are read again after a poll. */
  readonly #failed = new Set<string>();
  readonly #asked = new Set<string>();

  constructor(source: Source, readSize: number, watched: WatchedFolders, cache?: HostCache) {
    this.#source = source;
    this.#cache = cache;
    const read = batched((ranges: ByteRange[]) => source.read(ranges));
    this.#bytes = { source: { read: (ranges) => Promise.all(ranges.map(read)) }, readSize };
    this.#watched = watched;
    this.#stat = batched((paths) => source.stat(paths));
  }

  inside(folder: string): readonly FileInfo[] | undefined {
    const files = this.#watched.files.inside(folder);
    return files.length > 0 ? files : this.#watched.exists.get(folder) ? [] : undefined;
  }

  text(path: string): Promise<string | undefined> {
    return this.#answer(path, 'text', (file) => this.#readText(file));
  }

  json(path: string): Promise<unknown> {
    return this.#answer<unknown>(path, 'json', async (file, before) => {
      const value = parseJson(await this.#readText(file));
      if (value === undefined && before !== undefined) this.#failed.add(path);
      return value ?? before;
    });
  }

  async fold<Value>(path: string, reducer: Reducer<Value>): Promise<Value | undefined> {
    const log = await this.#answer<FoldedLog<Value>>(path, 'fold', (file, before) => this.#fold(file, reducer, before));
    return log?.value;
  }

  /** The same answers, with each file or folder that is asked about passed to `onAsked`. */
  traced(onAsked: (path: string) => void): SideFiles {
    const noted = (path: string): string => (onAsked(path), path);
    return {
      inside: (folder) => this.inside(noted(folder)),
      text: (path) => this.text(noted(path)),
      json: (path) => this.json(noted(path)),
      fold: (path, reducer) => this.fold(noted(path), reducer),
      table: (path, table, columns) => (databaseFiles({ path }).forEach(noted), this.table(path, table, columns)),
    };
  }

  async table(path: string, table: string, columns: string): Promise<Json[] | undefined> {
    const files = await Promise.all(databaseFiles({ path }).map((each) => this.#find(each)));
    const query = async (): Promise<Json[]> => {
      const database = new Database(this.#source, path);
      return database.read((sql) => sql.scan(table, columns)).finally(() => database.close());
    };
    // A write changes the log if there is one, and otherwise the main file.
    return this.#answer(files[1]?.size ? files[1].path : path, 'table', () =>
      remembered(this.#cache, path, files, query),
    );
  }

  pathsInUse(): string[] {
    return [...this.#answers.keys()];
  }

  /** Looks at the unwatched files again, and resolves to the paths of those that must be read again. */
  async poll(): Promise<string[]> {
    const changes = [...this.#unwatched].map(async ([path, known]) => {
      const [before, now] = await Promise.all([known, this.#stat(path)]);
      this.#unwatched.set(path, Promise.resolve(now));
      return (before && now ? isSameFile(before, now) : before === now) ? [] : [path];
    });
    const failed = [...this.#failed];
    this.#failed.clear();
    for (const path of failed) this.#answers.delete(path);
    return [...new Set([...failed, ...(await Promise.all(changes)).flat()])];
  }

  /** Forgets the files that nobody has asked for since the last call. */
  forgetUnused(): void {
    for (const table of [this.#answers, this.#unwatched])
      for (const path of table.keys()) if (!this.#asked.has(path)) table.delete(path);
    this.#asked.clear();
  }

  async #answer<Value>(
    path: string,
    form: AnswerForm,
    read: (file: FileInfo, before: Value | undefined) => Promise<Value | undefined>,
  ): Promise<Value | undefined> {
    const file = await this.#find(path);
    if (!file) return undefined;
    const answers = this.#answers.get(path);
    const known = answers?.[form];
    if (known && isSameFile(known.file, file)) return known.value as Promise<Value | undefined>;
    const value = Promise.resolve(known?.value as Promise<Value> | undefined)
      .then((before) => read(file, before))
      .catch((error: unknown) => {
        if (error instanceof Unreachable) throw error;
        if (error instanceof Unreadable) this.#failed.add(path);
        return undefined;
      });
    this.#answers.set(path, { ...answers, [form]: { file, value } });
    return value;
  }

  async #find(path: string): Promise<FileInfo | undefined> {
    this.#asked.add(path);
    return this.#watched.files.get(path) ?? this.#statUnwatched(path);
  }

  #statUnwatched(path: string): Promise<FileInfo | undefined> | undefined {
    for (const root of this.#watched.exists.keys()) if (isBelow(root, path)) return;
    const file = this.#unwatched.get(path) ?? this.#stat(path);
    this.#unwatched.set(path, file);
    return file;
  }

  async #readText(file: FileInfo): Promise<string | undefined> {
    if (file.size > MAX_WHOLE_FILE_BYTES) return undefined;
    return new TextDecoder().decode(await collect(readBytes(this.#bytes, file)));
  }

  async #fold<Value>(file: FileInfo, reducer: Reducer<Value>, before?: FoldedLog<Value>): Promise<FoldedLog<Value>> {
    const offset = Math.max(0, file.size - (reducer.lastBytes ?? Infinity));
    const resumes = before?.inode === file.inode && before.cursor.offset >= offset;
    const log = resumes ? before : { inode: file.inode, cursor: cursorAt(offset), value: reducer.start() };
    try {
      const chunks = readAfter(this.#bytes, file, log.cursor);
      const batches = reducer.parse ? parseLines(chunks, log.cursor, reducer) : readRecords(chunks, log.cursor);
      for await (const batch of batches) for (const { record } of batch) if (record) reducer.step(log.value, record);
      return log;
    } catch (error) {
      if (error instanceof Rewritten) return this.#fold(file, reducer);
      throw error;
    }
  }
}

async function* parseLines<Value>(
  chunks: AsyncIterable<Buffer>,
  cursor: LineCursor,
  reducer: Reducer<Value>,
): AsyncGenerator<{ record: Json | undefined }[]> {
  const splitter = new LineSplitter(cursor);
  for await (const chunk of chunks) {
    const lines = splitter.push(chunk).flatMap(({ bytes }) => bytes?.toString().match(/[^\n]+\n/g) ?? []);
    yield lines.map((line) => ({ record: reducer.parse?.(line) }));
  }
}
