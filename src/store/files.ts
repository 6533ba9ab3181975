import type { Adapter } from '../adapters/adapter.ts';
import type { FileChange } from '../machine/source/source.ts';
import type { Transcript } from '../session/transcript/events.ts';

/** Which of one agent home's files are transcripts, and which file stands for each session. */
export class Catalog {
  /** By session id. */
  readonly sessions = new Map<string, Transcript>();
  readonly #adapter: Adapter;
  readonly #prefix: string;
  /** For the few sessions that have more than one file: every copy and revision, the best first. */
  readonly #copies = new Map<string, Transcript[]>();

  constructor(adapter: Adapter, home: string) {
    this.#adapter = adapter;
    this.#prefix = `${home}/`;
  }

  /** The id of the session that the change concerns, if any. */
  apply({ path, file }: FileChange): string | undefined {
    const named = path.startsWith(this.#prefix) ? this.#adapter.identify(path.slice(this.#prefix.length)) : undefined;
    if (!named) return undefined;
    // Spelt out, since a spread takes several times as long and a first walk brings thousands.
    const { id, name, rank, parent, rewritten } = named;
    const changed = file && { id, name, rank, parent, rewritten, file };
    const chosen = this.sessions.has(id) ? this.#choose(id, path, changed) : changed;
    if (chosen) this.sessions.set(id, chosen);
    else this.sessions.delete(id);
    return id;
  }

  /** The transcript that a `base` event names. */
  find(name: string): Transcript | undefined {
    const isNamed = (copy: Transcript): boolean => (copy.name ?? copy.id) === name;
    return this.#copiesOf(name).find(isNamed) ?? this.everyCopy().find(isNamed);
  }

  everyCopy(): Transcript[] {
    return [...this.sessions.keys()].flatMap((id) => this.#copiesOf(id));
  }

  #choose(id: string, path: string, changed: Transcript | undefined): Transcript | undefined {
    const copies = this.#copiesOf(id).filter((copy) => copy.file.path !== path);
    if (changed) copies.push(changed);
    if (copies.length > 1) this.#copies.set(id, copies.sort(bestFirst));
    else this.#copies.delete(id);
    return copies[0];
  }

  #copiesOf(id: string): Transcript[] {
    const only = this.sessions.get(id);
    return this.#copies.get(id) ?? (only ? [only] : []);
  }
}

function bestFirst(a: Transcript, b: Transcript): number {
  const [rankA, rankB] = [a.rank ?? '', b.rank ?? ''];
  return rankA === rankB ? b.file.modifiedAt - a.file.modifiedAt : rankA < rankB ? 1 : -1;
}
