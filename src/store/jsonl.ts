// JSON lines that are only appended to, plain or compressed with zstd.
import { isSameFile } from '../machine/source/file-list.ts';
import { isAscii } from 'node:buffer';
import type { FileInfo, LineFilter } from '../machine/source/source.ts';
import { isCompressed, readAfter } from './bytes.ts';
import { emptyChecksum, extendChecksum, type RangeChecksum, verifyChecksum } from './checksum.ts';
import { isObject, type Json, parseJson } from './json.ts';
import { cursorAt, type LineCursor, LineSplitter, MAX_LINE_BYTES, type RawLine } from './lines.ts';
import { type ByteReader, type FileFormat, type ReadRange, Rewritten, type StoredRecord } from './store.ts';

const HEAD_BYTES = 48 * 1024;
const TAIL_BYTES = 96 * 1024;
/** A record may need one shortly before it, as a result needs its call. */
const LEAD_IN_BYTES = 256 * 1024;
/** Each filtered read starts several programs on the host, and sends back only a small part of this. */
const FILTERED_READ_BYTES = 4 * 2 ** 20;
const OPENING_BYTES = 256;
const CLOSING_BRACE = 0x7d;
const OBJECT_START = Buffer.from('{"');
const BEFORE_NESTED_OBJECT = [...Buffer.from(':,[ ')];
const GLUED_OBJECT = /[^:,[ ]\{"/;
const MAX_SALVAGE_TRIES = 16;

type Skips = ReadRange['skips'];

/** `file` is the version in which the cursor was last moved. One that began in mid-file has no `checksum`. */
type JsonlCursor = LineCursor & { file?: FileInfo; checksum?: RangeChecksum };

export const jsonl: FileFormat<JsonlCursor> = {
  async *read(bytes, { file }, { after, until, verify, skips, filter, isFinal }) {
    if (after?.file && !mayBeAppendedTo(after.file, file, after.checksum)) throw new Rewritten();
    // A spread would give each file's cursor another shape in V8, and the loop over lines would be compiled again for each.
    const { offset, lastBytes, midLine, checksum }: JsonlCursor = after ?? cursorAt(0);
    const cursor: JsonlCursor = { offset, lastBytes, midLine, file, checksum };
    // Only a fold of the whole is gone on from, and any change to an archive has it read anew.
    if (!after && !isFinal && until === undefined && !isCompressed(file.path))
      cursor.checksum = emptyChecksum(bytes, file.size);
    else if (verify && cursor.checksum) cursor.checksum = await verifyChecksum(bytes, file, cursor.checksum);
    const reader = filter && !isCompressed(file.path) ? filteredOnHost(bytes, filter) : bytes;
    // Looking through a line for `unless` would cost as much as parsing it.
    const skipsLine =
      filter && !filter.unless ? (opening: string) => filter.drop.test(opening) || !!skips?.(opening) : skips;
    const chunks = readAfter(reader, file, cursor, until);
    for await (const records of readRecords(cursor.checksum ? summed(chunks, cursor) : chunks, cursor, skipsLine))
      yield { records, cursor: { ...cursor } };
  },

  rangeAround: (_transcript, { offset, length }) => ({
    after: cursorAt(Math.max(0, offset - LEAD_IN_BYTES)),
    until: offset + length,
  }),

  ends({ file: { path, size } }) {
    if (size <= HEAD_BYTES + TAIL_BYTES) return undefined;
    // A zstd stream can be read only from its start.
    return {
      head: { until: HEAD_BYTES },
      tail: isCompressed(path) ? undefined : { after: cursorAt(size - TAIL_BYTES) },
    };
  },
};

function filteredOnHost(bytes: ByteReader, filter: LineFilter): ByteReader {
  const { filters } = bytes.source;
  if (!filters) return bytes;
  const source: ByteReader['source'] = {
    read: (ranges) => Promise.all(ranges.map((range) => filters.read(range, filter))),
  };
  return { ...bytes, source, readSize: FILTERED_READ_BYTES };
}

function mayBeAppendedTo(before: FileInfo, file: FileInfo, checksum: RangeChecksum | undefined): boolean {
  if (isSameFile(before, file)) return true;
  if (isCompressed(file.path) || before.path !== file.path || before.inode !== file.inode) return false;
  // One that changed without growing was touched or edited, and only a checksum of all of it can tell which.
  return file.size > before.size || (file.size === before.size && checksum?.from === 0);
}

async function* summed(chunks: AsyncIterable<Buffer>, cursor: JsonlCursor): AsyncGenerator<Buffer> {
  let { offset } = cursor;
  for await (const chunk of chunks) {
    cursor.checksum &&= extendChecksum(cursor.checksum, chunk, offset);
    offset += chunk.length;
    yield chunk;
  }
}

/** The records of JSON lines, a chunk's worth at a time. A last line with no LF counts once it parses. */
export async function* readRecords(
  chunks: AsyncIterable<Buffer>,
  cursor: LineCursor,
  skips?: Skips,
): AsyncGenerator<StoredRecord[], void> {
  const splitter = new LineSplitter(cursor);
  for await (const chunk of chunks) {
    const batch: StoredRecord[] = [];
    for (const line of splitter.push(chunk)) {
      const parsed = parseLine(line, skips);
      if (parsed?.damage) for (const part of parseJoined(line, skips)) batch.push(part);
      else if (parsed) batch.push(parsed);
    }
    yield batch;
  }
  for (let rest = splitter.rest(); rest; rest = splitter.rest()) {
    const bytes = leadingRecord(rest.bytes) ?? rest.bytes;
    const last = closesObject(bytes) ? parseLine({ offset: rest.offset, bytes }) : undefined;
    if (!last?.record || last.damage) return;
    splitter.acceptRest(bytes.length);
    yield [last];
  }
}

/** In a file that was saved with no final LF, the agent's next record follows the last one on its line. Both are whole. */
function* parseJoined({ offset, bytes }: RawLine, skips?: Skips): Generator<StoredRecord> {
  do {
    const part = bytes && (leadingRecord(bytes) ?? bytes);
    const parsed = parseLine({ offset, bytes: part }, skips);
    if (parsed) yield parsed;
    offset += part?.length ?? 0;
    bytes = bytes?.subarray(part?.length);
  } while (bytes?.length);
}

/** The whole record with which these bytes begin, if another begins straight after it. */
function leadingRecord(bytes: Buffer): Buffer | undefined {
  let end = 0;
  for (let tries = 0; tries < MAX_SALVAGE_TRIES && (end = bytes.indexOf('}{"', end) + 1) > 0; tries++)
    if (isObject(parseJson(bytes.toString('utf8', 0, end)))) return bytes.subarray(0, end);
  return undefined;
}

/** `undefined` for a line that is blank or cannot matter. */
export function parseLine({ offset, bytes }: RawLine, skips?: Skips): StoredRecord | undefined {
  if (!bytes)
    return { offset, length: 0, damage: { warning: `a line over ${MAX_LINE_BYTES / 2 ** 20} MiB was left out` } };
  if (skips && maySkip(bytes, skips)) return undefined;
  const length = contentLength(bytes);
  if (length === 0) return undefined;
  // Latin-1 is a plain copy, and most lines are ASCII.
  const text = bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8');
  const value = parseJson(text);
  if (isObject(value)) return { offset, length, record: value };

  // A crash can leave NULs, and an editor a byte order mark, which `trim` takes for a space.
  const tidied = text.replaceAll('\0', '').trim();
  if (tidied === '') return undefined;
  const record = parseJson(tidied);
  return isObject(record) ? { offset, length, record } : { offset, length, record: salvage(bytes), damage: {} };
}

/** A line that is torn, or has another record glued on, is parsed however it opens. */
function maySkip(bytes: Buffer, skips: NonNullable<Skips>): boolean {
  const opening = bytes.toString('latin1', 0, OPENING_BYTES);
  if (!skips(opening) || !closesObject(bytes) || GLUED_OBJECT.test(opening)) return false;
  // Most nested objects are in the opening, and each would cost a call of `indexOf`.
  return bytes.length <= OPENING_BYTES || gluedStart(bytes, OPENING_BYTES - OBJECT_START.length) < 0;
}

/** A writer that died in mid-line leaves the next record on the same line. */
function salvage(bytes: Buffer): Json | undefined {
  let start = gluedStart(bytes, 0);
  for (let tries = 0; start > 0 && tries < MAX_SALVAGE_TRIES; tries++, start = gluedStart(bytes, start)) {
    const record = parseJson(bytes.toString('utf8', start));
    if (isObject(record)) return record;
  }
  return undefined;
}

/** The next object to open where no nested one could, or -1. */
function gluedStart(bytes: Buffer, after: number): number {
  let start = bytes.indexOf(OBJECT_START, after + 1);
  while (start > 0 && BEFORE_NESTED_OBJECT.includes(bytes[start - 1] ?? 0))
    start = bytes.indexOf(OBJECT_START, start + 1);
  return start;
}

function contentLength(bytes: Buffer): number {
  let length = bytes.length;
  while (length > 0 && (bytes[length - 1] ?? 0) <= 0x20) length--;
  return length;
}

function closesObject(bytes: Buffer): boolean {
  return bytes[contentLength(bytes) - 1] === CLOSING_BRACE;
}
