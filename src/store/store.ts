// The seam between a vendor's storage and everything that reads it. Above this, nothing knows whether a session is a
// file of JSON lines, a document that is rewritten whole, or rows in a database that many sessions share.
import { isSameFile } from '../machine/source/file-list.ts';
import type { FileChange, FileInfo, LineFilter, Source } from '../machine/source/source.ts';
import type { Cache } from './cache.ts';
import type { Json } from './json.ts';
import type { HomeLayout } from './moved.ts';

/** Makes the store of one agent home. It must cost nothing until `update` is given a file. */
export type OpenStore = (context: StoreContext) => SessionStore;

export interface StoreContext extends ByteReader, HomeLayout {
  source: Source;
  /** When a transcript's own records say that it was last active; `-Infinity` if it holds no conversation. */
  lastActivityOf?: (transcript: Transcript) => Promise<number>;
  /** For a store that is slow to list. */
  cache?: HostCache;
}

/** Text kept between runs, under keys that are one host's own. */
export type HostCache = Pick<Cache, 'read' | 'write'>;

export interface ByteReader {
  source: Pick<Source, 'read' | 'filters'>;
  /** The most bytes to ask for in one read. */
  readSize: number;
  /** The bytes cross a link, so few should be asked for. */
  isRemote?: boolean;
}

/** The sessions of one agent home. A `Cursor` says how far one was read: plain JSON data, since checkpoints hold it. */
export interface SessionStore<Cursor = unknown> {
  /** By session id, as of the last `update`. */
  readonly transcripts: ReadonlyMap<string, Transcript>;
  /** What is wrong with the store as a whole, such as a damaged database, in words for the user. */
  readonly warning?: string;
  /**
   * Takes in changes to the files below the adapter's `folders`; the first call brings them all. Resolves to the ids of
   * the transcripts that came, changed or went: one file may mean many. Rejects only with `Unreachable`.
   */
  update(changes: readonly FileChange[]): Promise<string[]>;
  /** A transcript's records in order, in batches that are quick to fold. It may throw any of the errors below. */
  read(transcript: Transcript, range: ReadRange<Cursor>): AsyncIterable<RecordBatch<Cursor>>;
  /** The range that holds a record, and those just before it that give it meaning. Without it, all is read. */
  rangeAround?(transcript: Transcript, place: RecordPlace): ReadRange<Cursor>;
  /** For a transcript that is too long to read before its row shows: the ranges that stand in for it meanwhile. */
  ends?(transcript: Transcript): { head: ReadRange<Cursor>; tail?: ReadRange<Cursor> } | undefined;
  /** The transcript with this name (as a `base` event gives it) or path, even one that another has superseded. */
  find?(nameOrPath: string): Transcript | undefined;
  /** The files in which all its records lie as plain JSON, for a search to look through undecoded; else `undefined`. */
  plainFiles?(transcript: Transcript): FileInfo[] | undefined;
}

/** How a file of one session holds its records. The members are those of `SessionStore`. */
export interface FileFormat<Cursor = unknown> extends Pick<SessionStore<Cursor>, 'rangeAround' | 'ends'> {
  read(bytes: ByteReader, transcript: Transcript, range: ReadRange<Cursor>): AsyncIterable<RecordBatch<Cursor>>;
}

/** One version of one session's records. */
export interface Transcript {
  /** The session's id. */
  id: string;
  /** The parent's id, where the store shows that this is a subagent. */
  parent?: string;
  /** Where it lies. In a file that many share, `size` (an estimate will do) and `modifiedAt` are this session's own. */
  file: FileInfo;
  /** Differs whenever the records do, for a store in which `file` alone might not show it. */
  revision?: string;
}

export interface ReadRange<Cursor = unknown> {
  /** The cursor of an earlier batch, perhaps of an earlier version or run. Absent for the start. */
  after?: Cursor;
  /** Records at this offset and beyond are not needed. */
  until?: number;
  /** Also check, as far as is affordable, that the records before the cursor are unchanged. */
  verify?: boolean;
  /** Whether a record whose JSON opens so need not be parsed. A store may ignore it. */
  skips?: (opening: string) => boolean;
  /** More lines that are not needed. A store may ignore it. */
  filter?: LineFilter;
  /** No later read will go on from this one, so its cursor need not be able to prove the records unchanged. */
  isFinal?: boolean;
}

export interface RecordBatch<Cursor = unknown> {
  records: StoredRecord[];
  /** Where to go on after these. The store never changes it afterwards. */
  cursor: Cursor;
}

export interface RecordPlace {
  /** Tells a transcript's records apart: a byte offset, an index or a row's number. */
  offset: number;
  /** The record's size in bytes. */
  length: number;
}

/** A record, damage, or both where a whole record follows a torn one. */
export interface StoredRecord extends RecordPlace {
  record?: Json;
  damage?: { warning?: string };
}

/** The transcript cannot be used at all. The message is for the user. */
export class Unreadable extends Error {}

/** What lay before the cursor has changed, so the transcript must be read from its start. */
export class Rewritten extends Error {}

/** The records end early, as in a cut archive. All that came before is good, and the message is for the user. */
export class CutShort extends Error {}

export type TranscriptVersion = Pick<Transcript, 'file' | 'revision'>;

export function isSameVersion(one: TranscriptVersion, other: TranscriptVersion): boolean {
  return one.revision === other.revision && isSameFile(one.file, other.file);
}
