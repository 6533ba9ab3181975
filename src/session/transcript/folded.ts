// Folding a stored transcript into a session: whole, from where an earlier fold stopped, or by its two ends.
import {
  isSameVersion,
  type OpenStore,
  Rewritten,
  type StoreContext,
  type Transcript,
  type TranscriptVersion,
} from '../../store/store.ts';
import type { SessionEvent } from '../events.ts';
import { applyEvent, emptySession } from '../fold.ts';
import type { Session } from '../session.ts';
import { writable } from '../snapshot.ts';
import {
  basesHold,
  type CopiedPrefix,
  type ReadContext,
  readEvents,
  type ReadProgress,
  type RecordReader,
  startProgress,
} from './events.ts';

/** A session, and how far its transcript has been folded into it. It is plain JSON data, and so also a checkpoint. */
export interface FoldedTranscript extends ReadProgress {
  session: Session;
  /** The version that was last folded to its end. */
  version?: TranscriptVersion;
  /** It went on from its cursor on trust, so an edit to the records before that may have been missed. */
  isUnverified?: boolean;
}

export interface FoldContext extends ReadContext {
  /** Takes the place of `applyEvent`, for a job that needs less. */
  apply?: (session: Session, event: SessionEvent) => void;
  /** Skips the costly check that the records before the cursor are as they were. The caller makes up for it later. */
  trustsCursor?: boolean;
  /** Awaited after each batch, so that a long fold leaves room for other work. It may throw to end the fold. */
  pause?: (soFar: FoldedTranscript) => Promise<void>;
}

/** Opens a home's store, and lets it ask what a file holds, so that it can choose between two that have one id. */
export function openHome(
  reader: RecordReader & { store: OpenStore },
  place: Omit<StoreContext, 'lastActivityOf'>,
): ReadContext {
  const lastActivityOf = async (transcript: Transcript): Promise<number> => {
    const { entryCount, lastEventAt } = (await foldEnds(context, transcript)).folded.session;
    const isBlank = entryCount === 0 && !context.store.ends?.(transcript);
    return isBlank ? -Infinity : (lastEventAt ?? transcript.file.modifiedAt);
  };
  const context = { source: place.source, reader, store: reader.store({ ...place, lastActivityOf }) };
  return context;
}

/** Whether reading the transcript again would change nothing. */
export function isCurrent({ version, isUnverified }: FoldedTranscript, transcript: TranscriptVersion): boolean {
  return version !== undefined && !isUnverified && isSameVersion(version, transcript);
}

/** Folds the new records into `folded`, in place. Resolves to `false` if the transcript proves rewritten. */
export async function foldNew(
  context: FoldContext,
  transcript: Transcript,
  folded: FoldedTranscript,
): Promise<boolean> {
  if (!basesHold(context, folded)) return false;
  if (isCurrent(folded, transcript)) return true;
  const { apply = applyEvent, pause, trustsCursor } = context;
  try {
    for await (const events of readEvents(context, transcript, folded, { verify: !trustsCursor })) {
      if (events.length > 0) folded.session = writable(folded.session);
      for (const event of events) apply(folded.session, event);
      if (pause) await pause(folded);
    }
  } catch (error) {
    if (error instanceof Rewritten) return false;
    throw error;
  }
  folded.version = { file: transcript.file, revision: transcript.revision };
  folded.isUnverified = trustsCursor;
  return true;
}

/** The whole session, going on from `earlier` where that still holds. */
export async function foldWhole(
  context: FoldContext,
  transcript: Transcript,
  earlier?: FoldedTranscript,
): Promise<FoldedTranscript> {
  if (earlier && (await foldNew(context, transcript, earlier))) return earlier;
  const folded = await startFold(context, transcript);
  await foldNew(context, transcript, folded);
  return folded;
}

/** Enough for a row, at a cost that does not grow with the transcript. For a short one, that is all of it. */
export async function foldEnds(
  whole: FoldContext,
  transcript: Transcript,
): Promise<{ folded: FoldedTranscript; isWhole: boolean }> {
  const context = { ...whole, skipsBases: true };
  const ends = context.store.ends?.(transcript);
  const folded = await startFold(context, transcript);
  if (ends) {
    for await (const events of readEvents(context, transcript, folded, { until: ends.head.until }))
      for (const event of events) if (event.kind === 'meta') applyEvent(folded.session, event);
    if (ends.tail) folded.cursor = ends.tail.after;
    else folded.version = { file: transcript.file, revision: transcript.revision };
  }
  await foldNew(context, transcript, folded);
  // The tail may be all one line, and the head's time says nothing of when the session was last active.
  if (ends && folded.session.entryCount === 0) folded.session.lastEventAt = undefined;
  return { folded, isWhole: !ends && !folded.lacksBase };
}

/** The whole session, with the records that are another's counting for nothing. `earlier` is kept if it agrees. */
export async function foldWithoutCopied(
  context: FoldContext,
  transcript: Transcript,
  earlier: FoldedTranscript | undefined,
  copied: CopiedPrefix | undefined,
): Promise<FoldedTranscript> {
  const agrees = earlier && (earlier.copied?.bytes ?? 0) === (copied?.bytes ?? 0);
  const start = agrees ? earlier : await startFold(context, transcript);
  start.copied = copied;
  return foldWhole(context, transcript, start);
}

async function startFold(context: ReadContext, transcript: Transcript): Promise<FoldedTranscript> {
  return { ...(await startProgress(context, transcript)), session: emptySession() };
}
