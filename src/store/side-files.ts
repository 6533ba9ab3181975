import type { Reducer, SideFiles } from '../adapters/observation.ts';
import { type ByteRange, type FileInfo, type Source, Unreachable } from '../machine/source/source.ts';
import { collect, readAfter, readBytes, type Tap } from './bytes.ts';
import { Rewritten } from './faults.ts';
import { parseJson } from './json.ts';
import type { Cursor } from './lines.ts';
import { readRecords } from './jsonl.ts';
import { batched } from '../machine/batched.ts';
import type { FileIndex } from '../fleet/file-index.ts';
import { isSameFile } from '../session/transcript/folded.ts';

const MAX_WHOLE_FILE_BYTES = 16 * 2 ** 20;

interface Answer {
  file: FileInfo;
  value: Promise<unknown>;
}

interface Folded<Value> {
  inode: string;
  cursor: Cursor;
  value: Value;
}

/** Reads the files that adapters ask for, and reads them again only when they change. */
export class SideFileCache implements SideFiles {
  readonly #tap: Tap;
  readonly #index: FileIndex;
  readonly #stat: (path: string) => Promise<FileInfo | undefined>;
  /** Files outside the watched folders, which must be polled. */
  readonly #unwatched = new Map<string, Promise<FileInfo | undefined>>();
  readonly #answers = new Map<string, Map<'text' | 'json' | 'fold', Answer>>();
  readonly #asked = new Set<string>();

  constructor(source: Source, readSize: number, index: FileIndex) {
    const read = batched((ranges: ByteRange[]) => source.read(ranges));
    this.#tap = { source: { read: (ranges) => Promise.all(ranges.map(read)) }, readSize };
    this.#index = index;
    this.#stat = batched((paths) => source.stat(paths));
  }

  inside(folder: string): readonly FileInfo[] | undefined {
    return this.#index.inside(folder);
  }

  text(path: string): Promise<string | undefined> {
    return this.#answer(path, 'text', (file) => this.#readText(file));
  }

  json(path: string): Promise<unknown> {
    return this.#answer<unknown>(path, 'json', async (file, before) => parseJson(await this.#readText(file)) ?? before);
  }

  async fold<Value>(path: string, reducer: Reducer<Value>): Promise<Value | undefined> {
    return (await this.#answer<Folded<Value>>(path, 'fold', (file, before) => this.#fold(file, reducer, before)))
      ?.value;
  }

  /** The files that have been read of late. */
  paths(): string[] {
    return [...this.#answers.keys()];
  }

  /** Looks at the unwatched files again, and resolves to whether any has changed. */
  async poll(): Promise<boolean> {
    const changes = [...this.#unwatched].map(async ([path, known]) => {
      const [before, now] = await Promise.all([known, this.#stat(path)]);
      this.#unwatched.set(path, Promise.resolve(now));
      return before && now ? !isSameFile(before, now) : before !== now;
    });
    return (await Promise.all(changes)).includes(true);
  }

  /** Forgets the files that nobody has asked for since the last time. */
  tidy(): void {
    for (const table of [this.#answers, this.#unwatched])
      for (const path of table.keys()) if (!this.#asked.has(path)) table.delete(path);
    this.#asked.clear();
  }

  async #answer<Value>(
    path: string,
    form: 'text' | 'json' | 'fold',
    read: (file: FileInfo, before: Value | undefined) => Promise<Value | undefined>,
  ): Promise<Value | undefined> {
    this.#asked.add(path);
    const file = this.#index.covers(path) ? this.#index.get(path) : await this.#statUnwatched(path);
    if (!file) return undefined;
    const answers = this.#answers.get(path) ?? new Map<typeof form, Answer>();
    const known = answers.get(form);
    if (known && isSameFile(known.file, file)) return known.value as Promise<Value | undefined>;
    const value = Promise.resolve(known?.value as Promise<Value> | undefined)
      .then((before) => read(file, before))
      .catch((error: unknown) => {
        if (error instanceof Unreachable) throw error;
        return undefined;
      });
    this.#answers.set(path, answers.set(form, { file, value }));
    return value;
  }

  #statUnwatched(path: string): Promise<FileInfo | undefined> {
    const file = this.#unwatched.get(path) ?? this.#stat(path);
    this.#unwatched.set(path, file);
    return file;
  }

  async #readText(file: FileInfo): Promise<string | undefined> {
    return file.size > MAX_WHOLE_FILE_BYTES
      ? undefined
      : new TextDecoder().decode(await collect(readBytes(this.#tap, file)));
  }

  async #fold<Value>(file: FileInfo, reducer: Reducer<Value>, before?: Folded<Value>): Promise<Folded<Value>> {
    const offset = Math.max(0, file.size - (reducer.lastBytes ?? Infinity));
    const resumes = before?.inode === file.inode && before.cursor.offset >= offset;
    const folded = resumes
      ? before
      : { inode: file.inode, cursor: { offset, seal: '', midLine: offset > 0 }, value: reducer.start() };
    try {
      for await (const batch of readRecords(readAfter(this.#tap, file, folded.cursor), folded.cursor))
        for (const { record } of batch) if (record) reducer.step(folded.value, record);
      return folded;
    } catch (error) {
      if (error instanceof Rewritten) return this.#fold(file, reducer);
      throw error;
    }
  }
}
