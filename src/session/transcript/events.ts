// From a store's records to events, by way of one vendor's record reader.
import { isSameFile } from '../../machine/source/file-list.ts';
import type { FileInfo, LineFilter, Source } from '../../machine/source/source.ts';
import { isCompressed } from '../../store/bytes.ts';
import type { Json } from '../../store/json.ts';
import {
  CutShort,
  type ReadRange,
  type SessionStore,
  type StoredRecord,
  type Transcript,
  Unreadable,
} from '../../store/store.ts';
import type { Place, SessionEvent } from '../events.ts';

const MAX_BASE_DEPTH = 64;
const MAX_INPUT_NESTING = 100;

/** Knows one vendor's records. `State` is plain JSON data, since checkpoints hold it. */
export interface RecordReader<State = unknown> {
  /** Whether the first record of a file that the user named is this vendor's. */
  recognises(record: Json): boolean;
  /** The state in which a transcript's first record is read. It may look at the files around it. */
  open(transcript: { id: string; path: string }, source: Source): State | Promise<State>;
  /** Turns one record into events, changing `state` in place. It may meet any JSON object, and may start in mid-file. */
  read(record: Json, state: State): SessionEvent[];
  /** Whether a line that opens so gives no events and leaves the state alone, so that it need not be parsed. */
  skips?: (opening: string) => boolean;
  /**
   * Matches the opening of a line with no prompt, reply or call, such as a tool's output. Those are most of a transcript, and
   * `search` leaves them out, on a remote host with `awk`. So it must mean the same there: no `\d`, `(?:` or `{n}`.
   */
  linesWithoutWords?: RegExp;
  /** The same, for all that `usage` can leave out of a **plain** transcript: one that is no fork or subagent, and asks no question. */
  linesWithoutUsage?: RegExp;
  /** Takes the place of `read` for the other lines of such a transcript, and does less. */
  plainUsage?(state: State): PlainUsageReader;
  /** The subagents that only this transcript names, each with whether its tokens are in this one's totals already. */
  subagentsOf?(state: State): [id: string, isCounted: boolean][];
  /** A record's id and time, for a vendor whose forks can copy records and leave no other sign of it. */
  markOf?(record: Json): { id: string; at: number | undefined } | undefined;
}

/** Gives at least the `usage`, `limits` and `meta` events that `read` would, or else `undefined`, and `read` starts over. */
export type PlainUsageReader = (record: Json) => SessionEvent[] | undefined;

/** What it takes to read one home's transcripts. */
export interface ReadContext {
  source: Source;
  store: SessionStore;
  reader: RecordReader;
  /** Leaves out the past that a `base` event names, where speed matters more. */
  skipsBases?: boolean;
  /** The lines that this job can do without. */
  filter?: LineFilter;
  /** No later read will go on from this one. */
  isFinal?: boolean;
}

/** How far a transcript has been read: plain JSON data. */
export interface ReadProgress {
  cursor?: unknown;
  /** The record reader's. */
  state: unknown;
  /** Its past lies in another transcript, which was not read, or not as far as it is needed. */
  lacksBase?: boolean;
  /** The transcripts that its past was looked for in, as they were then. */
  bases?: { name: string; bytes: number; file?: FileInfo }[];
  /** The id of its first marked record. Transcripts that share it are copies of one another, up to some point. */
  firstRecord?: string;
  copied?: CopiedPrefix;
}

/** The records before the offset `bytes` are another transcript's. */
export interface CopiedPrefix {
  bytes: number;
  /** The ids of the transcripts that were compared: with any others, the answer may differ. */
  family: string;
  /** It was still all copy at this size, so it must be compared again once it grows. */
  untilSize?: number;
}

export async function startProgress({ reader, source }: ReadContext, { id, file }: Transcript): Promise<ReadProgress> {
  return { state: await reader.open({ id, path: file.path }, source) };
}

/** Every event of a transcript, whole and in order. */
export async function* allEvents(
  context: ReadContext,
  transcript: Transcript,
  copied?: CopiedPrefix,
): AsyncGenerator<SessionEvent> {
  const progress = { ...(await startProgress(context, transcript)), copied };
  for await (const events of readEvents(context, transcript, progress)) yield* events;
}

/** The whole events of the record that a timeline entry came from. */
export async function eventsAt(context: ReadContext, own: Transcript, place: Place): Promise<SessionEvent[]> {
  const transcript = place.path === undefined ? own : context.store.find?.(place.path);
  if (!transcript) return [];
  const { after, until } = context.store.rangeAround?.(transcript, place) ?? {};
  const progress = { ...(await startProgress(context, transcript)), cursor: after };
  const found: SessionEvent[] = [];
  for await (const events of readEvents({ ...context, skipsBases: true }, transcript, progress, { until }))
    for (const event of events) if (event.place?.offset === place.offset) found.push(event);
  return found;
}

/**
 * The events after `progress`, which moves on with each batch. A base's events come before the batch that names it.
 * `descendantPaths` are the transcripts that are being read on top of this one.
 */
export async function* readEvents(
  context: ReadContext,
  transcript: Transcript,
  progress: ReadProgress,
  range: Pick<ReadRange, 'until' | 'verify'> = {},
  descendantPaths: readonly string[] = [],
): AsyncGenerator<SessionEvent[]> {
  const { store, reader } = context;
  const { path } = transcript.file;
  try {
    for await (const { records, cursor } of store.read(transcript, {
      after: progress.cursor,
      ...range,
      skips: reader.skips,
      filter: context.filter,
      isFinal: context.isFinal,
    })) {
      progress.cursor = cursor;
      const events = toEvents(reader, records, progress.state, descendantPaths.length > 0 ? path : undefined);
      markCopiedEvents(reader, records, events, progress);
      const base = events.find((event) => event.kind === 'base');
      if (base) yield* readBase(context, base, [...descendantPaths, path], progress);
      yield events;
    }
  } catch (error) {
    if (!(error instanceof CutShort)) throw error;
    yield [{ kind: 'damage', warning: error.message }];
  }
}

async function* readBase(
  context: ReadContext,
  { name, bytes, own }: { name: string; bytes: number; own: boolean },
  descendantPaths: readonly string[],
  descendant: ReadProgress,
): AsyncGenerator<SessionEvent[]> {
  descendant.lacksBase = true;
  const base = context.skipsBases ? undefined : context.store.find?.(name);
  if (!context.skipsBases) descendant.bases = [{ name, bytes, file: base?.file }];
  if (!base || descendantPaths.includes(base.file.path) || descendantPaths.length > MAX_BASE_DEPTH) return;
  const progress = await startProgress(context, base);
  try {
    for await (const events of readEvents(context, base, progress, { until: bytes }, descendantPaths)) {
      if (!own) for (const event of events) event.inherited = true;
      yield events;
    }
    // A copy or a sync may still be bringing the rest.
    descendant.lacksBase = progress.lacksBase || (!isCompressed(base.file.path) && base.file.size < bytes);
    descendant.bases?.push(...(progress.bases ?? []));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
  }
}

/** Whether the past that was read from other transcripts is still what they hold. They may go on growing. */
export function basesHold({ store }: ReadContext, { bases = [] }: ReadProgress): boolean {
  return bases.every(({ name, bytes, file: before }) => {
    const file = store.find?.(name)?.file;
    if (!file || !before) return !file && !before;
    const hasOnlyGrown = file.path === before.path && file.inode === before.inode && file.size > before.size;
    return isSameFile(file, before) || (hasOnlyGrown && before.size >= bytes && !isCompressed(file.path));
  });
}

function markCopiedEvents(
  reader: RecordReader,
  records: readonly StoredRecord[],
  events: readonly SessionEvent[],
  progress: ReadProgress,
): void {
  if (reader.markOf && progress.firstRecord === undefined)
    for (const { record } of records) progress.firstRecord ??= record && reader.markOf(record)?.id;
  const copiedBytes = progress.copied?.bytes;
  if (!copiedBytes) return;
  for (const event of events)
    if (event.kind !== 'meta' && (event.place?.offset ?? Infinity) < copiedBytes) event.inherited = true;
}

export function toEvents(
  reader: RecordReader,
  records: readonly StoredRecord[],
  state: unknown,
  path?: string,
): SessionEvent[] {
  const events: SessionEvent[] = [];
  for (const { record, damage, offset, length } of records) {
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
      // A record that overflows the stack must not cost the rest of the session.
      events.push({ kind: 'damage' });
    }
  }
  return events;
}

/** A tool's input is kept as it came, and the code that saves and prints it recurses. */
function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth > MAX_INPUT_NESTING || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}
