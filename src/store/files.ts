// The store of a vendor that keeps each session in a file of its own.
import { type FileChange, type FileInfo, Unreachable } from '../machine/source/source.ts';
import { isCompressed } from './bytes.ts';
import { jsonl } from './jsonl.ts';
import { nameInHome } from './moved.ts';
import type {
  FileFormat,
  OpenStore,
  ReadRange,
  RecordBatch,
  RecordPlace,
  SessionStore,
  StoreContext,
  Transcript,
} from './store.ts';

/** What a file's path says of it. */
export interface TranscriptName extends Pick<Transcript, 'id' | 'parent'> {
  /** What a `base` event calls this file, if not `id`. */
  name?: string;
  /** Of several files with one id, the one that sorts last by this is the session's. */
  rank?: string;
  /** JSON lines, unless this says otherwise. */
  format?: FileFormat;
}

export type TranscriptFile = Transcript & TranscriptName & { activeAt?: number };

/** Names the transcript at a path relative to the home; `undefined` for any other file. */
type Identify = (path: string) => TranscriptName | undefined;

export function fileStore(identify: Identify): OpenStore {
  return (context) => new FileStore(identify, context);
}

class FileStore implements SessionStore {
  readonly transcripts = new Map<string, TranscriptFile>();
  readonly #identify: Identify;
  readonly #context: StoreContext;
  /** For the few sessions that have more than one file, such as an archived copy: all of them, the best first. */
  readonly #copies = new Map<string, TranscriptFile[]>();
  readonly #idsByName = new Map<string, string>();

  constructor(identify: Identify, context: StoreContext) {
    this.#identify = identify;
    this.#context = context;
  }

  async update(changes: readonly FileChange[]): Promise<string[]> {
    const ids: string[] = [];
    for (const { path, file } of changes) {
      const named = this.#identifyFile(path);
      if (!named) continue;
      // A spread takes several times as long, and the first call brings thousands of files.
      const { id, name, rank, parent, format } = named;
      const changed = file && { id, name, rank, parent, format, file };
      if (this.transcripts.has(id)) this.#replaceCopy(id, path, changed);
      else if (changed) this.transcripts.set(id, changed);
      if (name !== undefined && changed) this.#idsByName.set(name, id);
      else if (name !== undefined && !this.transcripts.has(id)) this.#idsByName.delete(name);
      ids.push(id);
    }
    for (const id of ids) if (this.#copies.has(id)) await this.#chooseCopy(id);
    return ids;
  }

  read(transcript: TranscriptFile, range: ReadRange): AsyncIterable<RecordBatch> {
    return formatOf(transcript).read(this.#context, transcript, range);
  }

  rangeAround(transcript: TranscriptFile, place: RecordPlace): ReadRange {
    return formatOf(transcript).rangeAround?.(transcript, place) ?? {};
  }

  ends(transcript: TranscriptFile): { head: ReadRange; tail?: ReadRange } | undefined {
    return formatOf(transcript).ends?.(transcript);
  }

  find(wanted: string): Transcript | undefined {
    const isWanted = ({ id, name = id, file }: TranscriptFile): boolean => name === wanted || file.path === wanted;
    const id = this.#identifyFile(wanted)?.id ?? this.#idsByName.get(wanted);
    return this.#copiesOf(id ?? wanted).find(isWanted);
  }

  /** A session that was reverted goes on in a new file, and its past stays in the old one. */
  plainFiles({ id }: Transcript): FileInfo[] | undefined {
    const files = this.#copiesOf(id).map(({ file }) => file);
    return files.length === 0 || files.some(({ path }) => isCompressed(path)) ? undefined : files;
  }

  #identifyFile(path: string): TranscriptName | undefined {
    const relative = nameInHome(this.#context, path);
    return relative === undefined ? undefined : this.#identify(relative);
  }

  /** Puts `changed` in the place of the session's file at `path`. */
  #replaceCopy(id: string, path: string, changed: TranscriptFile | undefined): void {
    const copies = this.#copiesOf(id).filter((copy) => copy.file.path !== path);
    if (changed) copies.push(changed);
    if (copies.length > 1) this.#copies.set(id, copies);
    else this.#copies.delete(id);
    if (copies[0]) this.transcripts.set(id, copies[0]);
    else this.transcripts.delete(id);
  }

  /** A file's own time says little: a stale copy or a stub may be the newest. So those of one rank go by their records. */
  async #chooseCopy(id: string): Promise<void> {
    const copies = this.#copiesOf(id);
    for (const copy of copies)
      if (copies.some((other) => other !== copy && other.rank === copy.rank))
        copy.activeAt ??= await this.#context.lastActivityOf?.(copy).catch(asNeverActive);
    this.transcripts.set(id, copies.sort(bestFirst)[0]!);
  }

  #copiesOf(id: string): TranscriptFile[] {
    const only = this.transcripts.get(id);
    return this.#copies.get(id) ?? (only ? [only] : []);
  }
}

function formatOf({ format }: TranscriptFile): FileFormat {
  return format ?? jsonl;
}

function bestFirst(a: TranscriptFile, b: TranscriptFile): number {
  const [rankA, rankB] = [a.rank ?? '', b.rank ?? ''];
  if (rankA !== rankB) return rankA < rankB ? 1 : -1;
  if (a.activeAt !== b.activeAt) return (a.activeAt ?? 0) < (b.activeAt ?? 0) ? 1 : -1;
  return b.file.size - a.file.size || (a.file.path < b.file.path ? -1 : 1);
}

/** A copy that cannot be read loses to one that can. */
function asNeverActive(error: unknown): number {
  if (error instanceof Unreachable) throw error;
  return -Infinity;
}
