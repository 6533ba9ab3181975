import type { Adapter } from '../adapters/adapter.ts';
import type { FileChange, FileInfo } from '../source/source.ts';
import type { Transcript } from './transcript.ts';

/** Which of one agent home's files are transcripts, and which file stands for each session. */
export class Catalog {
  /** By session id. */
  readonly sessions = new Map<string, Transcript>();
  readonly files = new Map<string, FileInfo>();
  readonly #adapter: Adapter;
  readonly #prefix: string;
  /** Every copy and revision, by session id. */
  readonly #copies = new Map<string, Transcript[]>();

  constructor(adapter: Adapter, home: string) {
    this.#adapter = adapter;
    this.#prefix = `${home}/`;
  }

  /** The id of the session that the change concerns, if any. */
  apply({ path, file }: FileChange): string | undefined {
    const name = path.startsWith(this.#prefix) ? this.#adapter.identify(path.slice(this.#prefix.length)) : undefined;
    if (!name) return undefined;
    const { id } = name;
    const copies = this.#copies.get(id)?.filter((copy) => copy.file.path !== path) ?? [];
    if (file) copies.push({ ...name, file });
    const chosen = copies.sort(bestFirst)[0];
    if (chosen) {
      this.#copies.set(id, copies);
      this.sessions.set(id, chosen);
      this.files.set(id, chosen.file);
    } else for (const table of [this.#copies, this.sessions, this.files]) table.delete(id);
    return id;
  }

  /** The transcript that a `base` event names. */
  find(name: string): Transcript | undefined {
    const isNamed = (copy: Transcript): boolean => (copy.name ?? copy.id) === name;
    return this.#copies.get(name)?.find(isNamed) ?? this.everyCopy().find(isNamed);
  }

  everyCopy(): Transcript[] {
    return [...this.#copies.values()].flat();
  }
}

function bestFirst(a: Transcript, b: Transcript): number {
  const [rankA, rankB] = [a.rank ?? '', b.rank ?? ''];
  return rankA === rankB ? b.file.modifiedAt - a.file.modifiedAt : rankA < rankB ? 1 : -1;
}
