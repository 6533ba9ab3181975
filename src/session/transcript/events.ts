import type { RecordReader, TranscriptName } from '../../adapters/adapter.ts';
import type { SessionEvent } from '../events.ts';
import type { Session } from '../session.ts';
import type { FileInfo, Source } from '../../machine/source/source.ts';
import { collect, readAfter, readBytes, type Tap } from '../../store/bytes.ts';
import { CutShort, Unreadable } from '../../store/faults.ts';
import { type Cursor, MAX_LINE_BYTES } from '../../store/lines.ts';
import { type Parsed, parseLine, readRecords } from '../../store/jsonl.ts';

const MAX_LINEAGE_DEPTH = 64;
const MAX_NESTING = 100;

export interface Transcript extends TranscriptName {
  file: FileInfo;
}

/** What it takes to read one home's transcripts. */
export interface Library extends Tap {
  source: Source;
  reader: RecordReader;
  /** Takes the place of the whole fold. */
  apply?: (session: Session, event: SessionEvent) => void;
  /** The transcript that a `base` event names. */
  find(name: string): Transcript | undefined | Promise<Transcript | undefined>;
}

/** How far a transcript has been read: plain data. */
export interface Progress {
  cursor: Cursor;
  state: unknown;
  /** Its past lies in a transcript that was not read. */
  lacksBase?: boolean;
  /** The id of the first record that has one, by which copies.ts finds relatives. */
  firstRecord?: string;
  copied?: Copied;
}

/** How many of its first bytes are another transcript's. That holds among these relatives, and up to this size. */
export interface Copied {
  bytes: number;
  family: string;
  untilSize?: number;
}

export async function startProgress({ reader, source }: Library, { id, file }: Transcript): Promise<Progress> {
  return { cursor: { offset: 0, seal: '' }, state: await reader.open({ id, path: file.path }, source) };
}

/** The events after `progress`, which moves on with them, a chunk's worth at a time. A base's events come in its place. */
export async function* readEvents(
  library: Library,
  transcript: Transcript,
  progress: Progress,
  to = Infinity,
  heirs: readonly string[] = [],
): AsyncGenerator<SessionEvent[]> {
  const { path } = transcript.file;
  try {
    for await (const batch of parse(library, transcript, progress.cursor, to)) {
      const events = toEvents(library.reader, batch, progress.state, heirs.length > 0 ? path : undefined);
      noteCopies(library.reader, batch, events, progress);
      const base = events.find((event) => event.kind === 'base');
      if (base) {
        const lineage = [...heirs, path];
        const past = await library.find(base.name);
        // Until it has been read to its end.
        progress.lacksBase = true;
        if (past && !lineage.includes(past.file.path) && lineage.length <= MAX_LINEAGE_DEPTH)
          yield* readBase(library, past, base, lineage, progress);
      }
      yield events;
    }
  } catch (error) {
    if (!(error instanceof CutShort)) throw error;
    yield [{ kind: 'damage', warning: error.message }];
  }
}

function noteCopies(reader: RecordReader, batch: readonly Parsed[], events: SessionEvent[], progress: Progress): void {
  if (reader.markOf && progress.firstRecord === undefined)
    for (const { record } of batch) progress.firstRecord ??= record && reader.markOf(record)?.id;
  const copiedBytes = progress.copied?.bytes;
  if (!copiedBytes) return;
  for (const event of events)
    if (event.kind !== 'meta' && (event.place?.offset ?? Infinity) < copiedBytes) event.inherited = true;
}

async function* readBase(
  library: Library,
  past: Transcript,
  { bytes, own }: { bytes: number; own: boolean },
  heirs: readonly string[],
  heir: Progress,
): AsyncGenerator<SessionEvent[]> {
  const progress = await startProgress(library, past);
  try {
    for await (const events of readEvents(library, past, progress, bytes, heirs)) {
      if (!own) for (const event of events) event.inherited = true;
      yield events;
    }
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    progress.lacksBase = true;
  }
  heir.lacksBase = progress.lacksBase;
}

export function toEvents(
  reader: RecordReader,
  batch: readonly Parsed[],
  state: unknown,
  path?: string,
): SessionEvent[] {
  const events: SessionEvent[] = [];
  for (const { record, damage, offset, length } of batch) {
    if (damage) events.push({ kind: 'damage', ...damage });
    if (!record) continue;
    const place = { path, offset, length };
    try {
      for (const event of reader.read(record, state)) {
        if (event.kind === 'call' && 'input' in event.action && isTooDeep(event.action.input)) throw new RangeError();
        event.place = place;
        events.push(event);
      }
    } catch {
      // A record that is nested too deeply must not cost the rest of the session.
      events.push({ kind: 'damage' });
    }
  }
  return events;
}

/** A tool's input is kept and printed as it came, by code that recurses. */
function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth > MAX_NESTING || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

async function* parse(
  library: Library,
  { file, rewritten }: Transcript,
  cursor: Cursor,
  to: number,
): AsyncGenerator<Parsed[], void> {
  if (!rewritten) return yield* readRecords(readAfter(library, file, cursor, to), cursor, library.reader.skips);
  if (file.size > MAX_LINE_BYTES)
    throw new Unreadable(`it is one JSON document of over ${MAX_LINE_BYTES / 2 ** 20} MiB`);
  const document = parseLine({ offset: 0, bytes: await collect(readBytes(library, file)) });
  cursor.offset = file.size;
  if (document) yield [document];
}
