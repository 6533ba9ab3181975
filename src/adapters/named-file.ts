// Transcripts that the user names or pipes in, which need not lie in an agent's home.
import { basename, dirname } from 'node:path';
import type { Adapter, RecordReader } from './adapter.ts';
import type { SessionEvent } from '../session/events.ts';
import type { FileInfo, Source } from '../machine/source/source.ts';
import { collect, readBytes, type Tap } from '../store/bytes.ts';
import { CutShort } from '../store/faults.ts';
import type { Json } from '../store/json.ts';
import { MAX_LINE_BYTES } from '../store/lines.ts';
import { type Parsed, parseLine, readRecords } from '../store/jsonl.ts';
import { Catalog } from '../store/files.ts';
import { type Library, readEvents, startProgress, toEvents, type Transcript } from '../session/transcript/events.ts';

const READ_SIZE = 2 ** 20;
/** A file's vendor shows within its first few records, or not at all. */
const RECORDS_TO_TELL = 50;

export interface NamedFile {
  vendor: string;
  library: Library;
  transcript: Transcript;
}

/** `undefined` if no vendor knows the file. Rejects with `Unreadable` if it cannot be read. */
export async function openNamedFile(
  source: Source,
  file: FileInfo,
  adapters: readonly Adapter[],
): Promise<NamedFile | undefined> {
  const tap = { source, readSize: READ_SIZE };
  const found = await recogniseFile(tap, file, adapters);
  if (!found) return undefined;
  const { adapter, reader, rewritten } = found;
  const { home, name } = placeInHome(adapter, file.path);
  const catalog = new Catalog(adapter, home ?? '');
  const library: Library = {
    ...tap,
    reader,
    async find(base) {
      const folders = home === undefined ? [] : adapter.folders.map((folder) => `${home}/${folder}`);
      for (const sibling of (await source.walk(folders)).flatMap((files = []) => files))
        catalog.apply({ path: sibling.path, file: sibling });
      return catalog.find(base);
    },
  };
  return {
    vendor: adapter.vendor,
    library,
    transcript: { id: basename(file.path).replace(/\..*/, ''), ...name, rewritten, file },
  };
}

export async function* eventsOfFile({ library, transcript }: NamedFile): AsyncGenerator<SessionEvent> {
  for await (const events of readEvents(library, transcript, await startProgress(library, transcript))) yield* events;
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
  for await (const batch of readRecords(chunks, { offset: 0, seal: '' }))
    for (const parsed of batch) {
      const found = open || !parsed.record ? undefined : await recognise(parsed.record, adapters);
      if (found) {
        open = { reader: found.reader, state: await found.reader.open({ id: '', path: '' }, source) };
        onVendor?.(found.adapter.vendor);
      }
      yield* open ? toEvents(open.reader, [parsed], open.state) : [{ kind: 'damage' as const }];
    }
}

interface Recognised {
  adapter: Adapter;
  reader: RecordReader;
  rewritten?: boolean;
}

async function recognise(record: Json, adapters: readonly Adapter[]): Promise<Recognised | undefined> {
  for (const adapter of adapters) {
    const headless = await adapter.headless?.();
    const reader = [headless, adapter].find((candidate) => candidate?.recognises(record));
    if (reader) return { adapter, reader };
  }
  return undefined;
}

async function recogniseFile(tap: Tap, file: FileInfo, adapters: readonly Adapter[]): Promise<Recognised | undefined> {
  const lines = await firstLines(tap, file);
  for (const { record } of lines) {
    const found = record && (await recognise(record, adapters));
    if (found) return found;
  }
  if (!lines[0]?.damage || file.size > MAX_LINE_BYTES) return undefined;
  const document = parseLine({ offset: 0, bytes: await collect(readBytes(tap, file)) })?.record;
  const found = document && (await recognise(document, adapters));
  return found && { ...found, rewritten: true };
}

async function firstLines(tap: Tap, file: FileInfo): Promise<Parsed[]> {
  const lines: Parsed[] = [];
  try {
    for await (const batch of readRecords(readBytes(tap, file, 0, MAX_LINE_BYTES), { offset: 0, seal: '' }))
      if (lines.push(...batch.slice(0, RECORDS_TO_TELL)) >= RECORDS_TO_TELL) break;
  } catch (error) {
    if (!(error instanceof CutShort)) throw error;
  }
  return lines;
}

/** The agent home that a path lies in, where its layout shows one. */
function placeInHome(adapter: Adapter, path: string): { home?: string; name?: ReturnType<Adapter['identify']> } {
  for (let home = dirname(path); home !== dirname(home); home = dirname(home)) {
    const name = adapter.identify(path.slice(home.length + 1));
    if (name) return { home, name };
  }
  return {};
}
