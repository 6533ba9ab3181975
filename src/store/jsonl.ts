// JSON lines that are only appended to, plain or compressed with zstd.
import { isSameFile } from '../machine/source/file-list.ts';
import type { FileInfo, LineFilter } from '../machine/source/source.ts';
import { isCompressed, keepBuffer, readAfter, takeBuffer } from './bytes.ts';
import { emptyChecksum, extendChecksum, type RangeChecksum, verifyChecksum } from './checksum.ts';
import { isObject, type Json, parseJson } from './json.ts';
import { cursorAt, type LineCursor, LF, LineSplitter, MAX_LINE_BYTES, type RawLines } from './lines.ts';
import {
  type ByteReader,
  type FileFormat,
  type ReadRange,
  type RecordBatch,
  Rewritten,
  type StoredRecord,
} from './store.ts';

const HEAD_BYTES = 48 * 1024;
const TAIL_BYTES = 96 * 1024;
/** A record may need one shortly before it, as a result needs its call. */
const LEAD_IN_BYTES = 256 * 1024;
/** Each filtered read starts several programs on the host, and sends back only a small part of this. */
const FILTERED_READ_BYTES = 4 * 2 ** 20;
const OPENING_BYTES = 256;
const OPENING_BRACE = 0x7b;
const CLOSING_BRACE = 0x7d;
const OBJECT_START = Buffer.from('{"');
const BEFORE_NESTED_OBJECT = [...Buffer.from(':,[ ')];
const GLUED_OBJECT = /[^:,[ ]\{"/;
const MAX_SALVAGE_TRIES = 16;
const TOO_LONG = `a line over ${MAX_LINE_BYTES / 2 ** 20} MiB was left out`;

type Skips = ReadRange['skips'];

/** `file` is the version in which the cursor was last moved. One that began in mid-file has no `checksum`. */
type JsonlCursor = LineCursor & { file?: FileInfo; checksum?: RangeChecksum };
type Batches = AsyncGenerator<RecordBatch<JsonlCursor>>;

export const jsonl: FileFormat<JsonlCursor> = {
  read(bytes, { file }, range) {
    const isWhole = range.isFinal && !range.after && range.until === undefined;
    if (isWhole && !bytes.isRemote && !isCompressed(file.path)) return readForHistory(bytes, file, range);
    return readFromCursor(bytes, file, range);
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

/** Reads from a cursor, and leaves one from which a later version of the file can be read on. */
async function* readFromCursor(bytes: ByteReader, file: FileInfo, range: ReadRange<JsonlCursor>): Batches {
  const { after, until, verify, filter, isFinal } = range;
  if (after?.file && !mayBeAppendedTo(after.file, file, after.checksum)) throw new Rewritten();
  // A spread would give each file's cursor another shape in V8, and the loop over lines would be compiled again for each.
  const { offset, lastBytes, midLine, checksum }: JsonlCursor = after ?? cursorAt(0);
  const cursor: JsonlCursor = { offset, lastBytes, midLine, file, checksum };
  // Only a fold of the whole is gone on from, and any change to an archive has it read anew.
  if (!after && !isFinal && until === undefined && !isCompressed(file.path))
    cursor.checksum = emptyChecksum(bytes, file.size);
  else if (verify && cursor.checksum) cursor.checksum = await verifyChecksum(bytes, file, cursor.checksum);
  const reader = filter && !isCompressed(file.path) ? filteredOnHost(bytes, filter) : bytes;
  const chunks = readAfter(reader, file, cursor, until);
  for await (const records of readRecords(cursor.checksum ? summed(chunks, cursor) : chunks, cursor, skipsOf(range)))
    yield { records, cursor: { ...cursor } };
}

/**
 * For `audit`, `search` and `usage`, which read thousands of files and go on from none. It costs less to read the start of
 * a line twice than to carry it over. After anything odd, such as a line longer than one read, `readFromCursor` takes over.
 */
async function* readForHistory(bytes: ByteReader, file: FileInfo, range: ReadRange<JsonlCursor>): Batches {
  const skips = skipsOf(range);
  let offset = 0;
  while (offset < file.size) {
    const length = Math.min(bytes.readSize, file.size - offset);
    const into = takeBuffer(length);
    const [chunk] = await bytes.source.read([{ path: file.path, offset, length, into }]);
    if (!Buffer.isBuffer(chunk) || chunk[0] !== OPENING_BRACE) break;
    const lines = chunk.subarray(0, chunk.lastIndexOf(LF) + 1);
    const records: StoredRecord[] = [];
    parseLines({ offset, bytes: lines }, skips, records);
    keepBuffer(into);
    if (lines.length === 0) break;
    offset += lines.length;
    yield { records, cursor: { offset, lastBytes: '' } };
  }
  if (offset < file.size) yield* readFromCursor(bytes, file, { ...range, after: { offset, lastBytes: '' } });
}

function skipsOf({ skips, filter }: ReadRange): Skips {
  // Looking through a line for `unless` would cost as much as parsing it.
  return filter && !filter.unless ? (opening) => filter.drop.test(opening) || !!skips?.(opening) : skips;
}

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
    for (const lines of splitter.push(chunk)) parseLines(lines, skips, batch);
    yield batch;
  }
  for (let rest = splitter.rest(); rest; rest = splitter.rest()) {
    const bytes = leadingRecord(rest.bytes) ?? rest.bytes;
    const last =
      bytes[contentEnd(bytes, 0, bytes.length) - 1] === CLOSING_BRACE ? parseLine(rest.offset, bytes) : undefined;
    if (!last?.record || last.damage) return;
    splitter.acceptRest(bytes.length);
    yield [last];
  }
}

function parseLines({ offset, bytes }: RawLines, skips: Skips, batch: StoredRecord[]): void {
  if (!bytes) return void batch.push({ offset, length: 0, damage: { warning: TOO_LONG } });
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    // Millions of blank lines must cost no more than their bytes.
    end = bytes[start] === LF ? start + 1 : bytes.indexOf(LF, start) + 1;
    const length = contentEnd(bytes, start, end) - start;
    if (length === 0 || (skips && maySkip(bytes, start, start + length, skips))) continue;
    const record = parseJson(bytes.toString('utf8', start, end));
    if (isObject(record)) batch.push({ offset: offset + start, length, record });
    else for (const part of parseJoined(offset + start, bytes.subarray(start, end))) batch.push(part);
  }
}

/** In a file that was saved with no final LF, the agent's next record follows the last one on its line. Both are whole. */
function* parseJoined(offset: number, line: Buffer): Generator<StoredRecord> {
  for (let start = 0; start < line.length;) {
    const rest = line.subarray(start);
    const part = leadingRecord(rest) ?? rest;
    const parsed = parseLine(offset + start, part);
    if (parsed) yield parsed;
    start += part.length;
  }
}

/** The whole record with which these bytes begin, if another begins straight after it. */
function leadingRecord(bytes: Buffer): Buffer | undefined {
  let end = 0;
  for (let tries = 0; tries < MAX_SALVAGE_TRIES && (end = bytes.indexOf('}{"', end) + 1) > 0; tries++)
    if (isObject(parseJson(bytes.toString('utf8', 0, end)))) return bytes.subarray(0, end);
  return undefined;
}

/** `undefined` for a line that is blank. */
export function parseLine(offset: number, bytes: Buffer): StoredRecord | undefined {
  const [text, length] = [bytes.toString(), contentEnd(bytes, 0, bytes.length)];
  const value = parseJson(text);
  if (isObject(value)) return { offset, length, record: value };

  // A crash can leave NULs, and an editor a byte order mark, which `trim` takes for a space.
  const tidied = text.replaceAll('\0', '').trim();
  if (tidied === '') return undefined;
  const record = parseJson(tidied);
  return isObject(record) ? { offset, length, record } : { offset, length, record: salvage(bytes), damage: {} };
}

/** A line that is torn, or has another record glued on, is parsed however it opens. */
function maySkip(bytes: Buffer, start: number, end: number, skips: NonNullable<Skips>): boolean {
  const openingEnd = Math.min(end, start + OPENING_BYTES);
  const opening = bytes.toString('latin1', start, openingEnd);
  if (!skips(opening) || bytes[end - 1] !== CLOSING_BRACE || GLUED_OBJECT.test(opening)) return false;
  // Most nested objects are in the opening, and each would cost a call of `indexOf`.
  return end === openingEnd || gluedStart(bytes, openingEnd - OBJECT_START.length, end) < 0;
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
function gluedStart(bytes: Buffer, after: number, end = bytes.length): number {
  let start = after;
  do start = bytes.indexOf(OBJECT_START, start + 1);
  while (start > 0 && start < end && BEFORE_NESTED_OBJECT.includes(bytes[start - 1] ?? 0));
  return start < end ? start : -1;
}

/** Where a line ends, without its trailing blanks. */
function contentEnd(bytes: Buffer, start: number, lineEnd: number): number {
  let end = lineEnd;
  while (end > start && (bytes[end - 1] ?? 0) <= 0x20) end--;
  return end;
}
