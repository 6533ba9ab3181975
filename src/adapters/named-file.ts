// Transcripts that the user names or pipes in, which need not lie in an agent's home.
import { basename, dirname } from 'node:path';
import type { FileInfo, Source } from '../machine/source/source.ts';
import type { SessionEvent } from '../session/events.ts';
import { type ReadContext, type RecordReader, toEvents } from '../session/transcript/events.ts';
import { jsonDocument } from '../store/document.ts';
import { fileStore, type TranscriptFile } from '../store/files.ts';
import type { Json } from '../store/json.ts';
import { jsonl, readRecords } from '../store/jsonl.ts';
import { cursorAt, MAX_LINE_BYTES } from '../store/lines.ts';
import { CutShort, type FileFormat, type SessionStore, type StoredRecord } from '../store/store.ts';
import type { Adapter } from './adapter.ts';

const READ_SIZE = 2 ** 20;
/** A file's vendor shows within its first few records, or not at all. */
const RECORDS_TO_RECOGNISE = 50;

export interface OpenTranscript {
  vendor: string;
  context: ReadContext;
  transcript: TranscriptFile;
}

interface Recognised {
  adapter: Adapter;
  reader: RecordReader;
}

/**
 * `undefined` if no vendor knows the file. Rejects with `Unreadable` if it cannot be read. `homes` keeps the stores that
 * were opened, so that many files of one home cost one walk.
 */
export async function openNamedFile(
  source: Source,
  file: FileInfo,
  adapters: readonly Adapter[],
  homes = new Map<string, SessionStore>(),
): Promise<OpenTranscript | undefined> {
  const found = await recogniseFile(source, file, adapters);
  if (!found) return undefined;
  const { adapter, reader, format } = found;
  for (let home = dirname(file.path); home !== dirname(home); home = dirname(home)) {
    const store = adapter.store({ home, source, readSize: READ_SIZE });
    const [id] = await store.update([{ path: file.path, file }]);
    const transcript: TranscriptFile | undefined = id === undefined ? undefined : store.transcripts.get(id);
    if (!transcript) continue;
    // It lies in an agent's home, so the transcript that it continues may be there too.
    if (!homes.has(home)) {
      const files = (await source.walk(adapter.folders.map((folder) => `${home}/${folder}`))).flatMap(
        (some = []) => some,
      );
      await store.update(files.map((sibling) => ({ path: sibling.path, file: sibling })));
      homes.set(home, store);
    }
    const context = { source, reader, store: homes.get(home) ?? store };
    return { vendor: adapter.vendor, context, transcript: { ...transcript, format: transcript.format ?? format } };
  }
  const store = fileStore(() => undefined)({ home: '', source, readSize: READ_SIZE });
  const transcript = { id: basename(file.path).replace(/\..*/, ''), file, format };
  return { vendor: adapter.vendor, context: { source, reader, store }, transcript };
}

/**
 * The events of JSON lines as they arrive, from a transcript or a headless run. Until some vendor knows a record, each
 * line is `damage`. `onVendor` is called before that vendor's first event.
 */
export async function* eventsOfStream(
  chunks: AsyncIterable<Buffer>,
  source: Source,
  adapters: readonly Adapter[],
  onVendor?: (vendor: string) => void,
): AsyncGenerator<SessionEvent> {
  let open: { reader: RecordReader; state: unknown } | undefined;
  for await (const batch of readRecords(chunks, cursorAt(0)))
    for (const stored of batch) {
      const found = open || !stored.record ? undefined : await recognise(stored.record, adapters);
      if (found) {
        open = { reader: found.reader, state: await found.reader.open({ id: '', path: '' }, source) };
        onVendor?.(found.adapter.vendor);
      }
      yield* open ? toEvents(open.reader, [stored], open.state) : [{ kind: 'damage' as const }];
    }
}

async function recognise(record: Json, adapters: readonly Adapter[]): Promise<Recognised | undefined> {
  for (const adapter of adapters) {
    const headless = await adapter.headless?.();
    const reader = [headless, adapter].find((candidate) => candidate?.recognises(record));
    if (reader) return { adapter, reader };
  }
  return undefined;
}

async function recogniseFile(
  source: Source,
  file: FileInfo,
  adapters: readonly Adapter[],
): Promise<(Recognised & { format: FileFormat }) | undefined> {
  for (const format of [jsonl, jsonDocument()]) {
    const records = await firstRecords(source, file, format);
    for (const { record } of records) {
      const found = record && (await recognise(record, adapters));
      if (found) return { ...found, format };
    }
    // Only a file whose first line is no JSON can be one document over many lines.
    if (!records[0]?.damage || file.size > MAX_LINE_BYTES) break;
  }
  return undefined;
}

async function firstRecords(source: Source, file: FileInfo, format: FileFormat): Promise<StoredRecord[]> {
  const first: StoredRecord[] = [];
  try {
    for await (const { records } of format.read(
      { source, readSize: READ_SIZE },
      { id: '', file },
      { until: MAX_LINE_BYTES },
    ))
      if (first.push(...records.slice(0, RECORDS_TO_RECOGNISE)) >= RECORDS_TO_RECOGNISE) break;
  } catch (error) {
    if (!(error instanceof CutShort)) throw error;
  }
  return first;
}
