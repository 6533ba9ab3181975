import { applyEvent, emptySession } from '../fold.ts';
import type { Session } from '../session.ts';
import type { FileInfo } from '../../machine/source/source.ts';
import { isCompressed } from '../../store/bytes.ts';
import { Rewritten } from '../../store/faults.ts';
import { type Copied, type Library, type Progress, readEvents, startProgress, type Transcript } from './events.ts';

const HEAD_BYTES = 48 * 1024;
const TAIL_BYTES = 96 * 1024;
/** Up to this size, a file that was touched but has not grown is simply read again. */
const CHEAP_TO_REREAD = 4 * 2 ** 20;

/** A transcript, folded as far as `file` went. It is plain data, and so is also a checkpoint. */
export interface Reading extends Progress {
  file: FileInfo;
  session: Session;
}

/** Called between chunks, so that a long read leaves room for other work. It may throw to end the read. */
type Pause = (soFar: Reading) => Promise<void>;

export function isSameFile(one: FileInfo, other: FileInfo): boolean {
  return (
    one.path === other.path &&
    one.inode === other.inode &&
    one.size === other.size &&
    one.modifiedAt === other.modifiedAt
  );
}

/** Whether the file can only have been appended to since, as far as its size and identity show. */
export function canResume({ file: before }: Reading, { file, rewritten }: Transcript): boolean {
  if (isSameFile(before, file)) return true;
  if (rewritten || isCompressed(file.path) || before.path !== file.path || before.inode !== file.inode) return false;
  return file.size > before.size || (file.size === before.size && file.size > CHEAP_TO_REREAD);
}

/** Folds the new bytes into `reading`, in place. `false` if the file proves rewritten. */
export async function resume(
  library: Library,
  transcript: Transcript,
  reading: Reading,
  pause?: Pause,
): Promise<boolean> {
  if (isSameFile(reading.file, transcript.file)) return true;
  try {
    await fold(library, transcript, reading, pause);
    return true;
  } catch (error) {
    if (error instanceof Rewritten) return false;
    throw error;
  }
}

/** The whole session, from where `earlier` left off if it can be. */
export async function readWhole(
  library: Library,
  transcript: Transcript,
  earlier?: Reading,
  pause?: Pause,
): Promise<Reading> {
  if (earlier && canResume(earlier, transcript) && (await resume(library, transcript, earlier, pause))) return earlier;
  const reading = await startReading(library, transcript);
  await fold(library, transcript, reading, pause);
  return reading;
}

/** A first impression, from the file's head and tail alone. For a small file, that is all of it. */
export async function readEnds(
  library: Library,
  transcript: Transcript,
): Promise<{ reading: Reading; isWhole: boolean }> {
  const alone = { ...library, find: () => undefined };
  const { size, path } = transcript.file;
  const reading = await startReading(alone, transcript);
  if (size <= HEAD_BYTES + TAIL_BYTES || transcript.rewritten) {
    await fold(alone, transcript, reading);
    return { reading, isWhole: !reading.lacksBase };
  }
  for await (const events of readEvents(alone, transcript, reading, HEAD_BYTES))
    for (const event of events) if (event.kind === 'meta') applyEvent(reading.session, event);
  if (isCompressed(path)) {
    reading.session.lastEventAt = undefined;
    reading.file = transcript.file;
  } else {
    reading.cursor = { offset: size - TAIL_BYTES, seal: '', midLine: true };
    await fold(alone, transcript, reading);
    // The tail may be all one line, and the head's time says nothing of when the session was last active.
    if (reading.session.entryCount === 0) reading.session.lastEventAt = undefined;
  }
  return { reading, isWhole: false };
}

/** The reading to go on from, now that so many of its bytes are known to be a copy. */
export async function withCopied(
  library: Library,
  transcript: Transcript,
  reading: Reading | undefined,
  copied: Copied | undefined,
): Promise<Reading> {
  const stillHolds = reading && (reading.copied?.bytes ?? 0) === (copied?.bytes ?? 0);
  return Object.assign(stillHolds ? reading : await startReading(library, transcript), { copied });
}

async function startReading(library: Library, transcript: Transcript): Promise<Reading> {
  const nothingYet = { ...transcript.file, size: 0, modifiedAt: 0 };
  return { ...(await startProgress(library, transcript)), file: nothingYet, session: emptySession() };
}

async function fold(library: Library, transcript: Transcript, reading: Reading, pause?: Pause): Promise<void> {
  const { apply = applyEvent } = library;
  for await (const events of readEvents(library, transcript, reading)) {
    for (const event of events) apply(reading.session, event);
    await pause?.(reading);
  }
  reading.file = transcript.file;
}
