import type { RecordReader, TranscriptName } from '../adapters/adapter.ts';
import type { SessionEvent } from '../session/events.ts';
import type { FileInfo, Source } from '../source/source.ts';
import { collect, readAfter, readBytes, type Tap } from '../transcript/bytes.ts';
import { CutShort, Unreadable } from '../transcript/faults.ts';
import { type Cursor, LONGEST_LINE } from '../transcript/lines.ts';
import { type Parsed, parseLine, readRecords } from '../transcript/records.ts';

const DEEPEST_LINEAGE = 64;

export interface Transcript extends TranscriptName {
  file: FileInfo;
}

/** What it takes to read one home's transcripts. */
export interface Library extends Tap {
  source: Source;
  reader: RecordReader;
  /** The transcript that a `base` event names. */
  find(name: string): Transcript | undefined | Promise<Transcript | undefined>;
}

/** How far a transcript has been read: plain data. */
export interface Progress {
  cursor: Cursor;
  state: unknown;
  /** Its past lies in a transcript that was not read. */
  lacksBase?: boolean;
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
      const base = events.find((event) => event.kind === 'base');
      if (base) {
        const lineage = [...heirs, path];
        const past = await library.find(base.name);
        if (!past || lineage.includes(past.file.path) || lineage.length > DEEPEST_LINEAGE) progress.lacksBase = true;
        else yield* readBase(library, past, base, lineage, progress);
      }
      yield events;
    }
  } catch (error) {
    if (!(error instanceof CutShort)) throw error;
    yield [{ kind: 'damage', warning: error.message }];
  }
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
  heir.lacksBase ||= progress.lacksBase;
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
        event.place = place;
        events.push(event);
      }
    } catch {
      // A record nested deeply enough to overflow the stack must not cost the rest of the session.
      events.push({ kind: 'damage' });
    }
  }
  return events;
}

async function* parse(
  library: Library,
  { file, rewritten }: Transcript,
  cursor: Cursor,
  to: number,
): AsyncGenerator<Parsed[]> {
  if (!rewritten) return yield* readRecords(readAfter(library, file, cursor, to), cursor, library.reader.skips);
  if (file.size > LONGEST_LINE) throw new Unreadable(`it is one JSON document of over ${LONGEST_LINE / 2 ** 20} MiB`);
  const document = parseLine({ offset: 0, bytes: await collect(readBytes(library, file)) });
  cursor.offset = file.size;
  if (document) yield [document];
}
