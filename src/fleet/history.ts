// The whole text that the fold has clipped, read again from the transcript.
import type { Place, SessionEvent } from '../session/events.ts';
import type { Follower } from './follower.ts';
import type { Home } from './home.ts';
import { readEvents, startProgress } from '../session/transcript/events.ts';

/** A record may lean on those just before it, as a result does on its call. */
const LEAD_IN = 256 * 1024;

export interface Located {
  home: Home;
  follower: Follower;
}

export async function* wholeEvents(located: Located | undefined): AsyncGenerator<SessionEvent> {
  if (!located) return;
  const [{ library }, { transcript }] = [located.home, located.follower];
  const progress = {
    ...(await startProgress(library, transcript)),
    copied: located.follower.reading?.copied,
  };
  for await (const events of readEvents(library, transcript, progress)) yield* events;
}

export async function eventsAt(located: Located | undefined, place: Place): Promise<SessionEvent[]> {
  const base = located?.home.catalog.everyCopy().find(({ file }) => file.path === place.path);
  const transcript = place.path === undefined ? located?.follower.transcript : base;
  if (!located || !transcript) return [];
  const library = { ...located.home.library, find: () => undefined };
  const progress = await startProgress(library, transcript);
  const offset = Math.max(0, place.offset - LEAD_IN);
  progress.cursor = { offset, seal: '', midLine: offset > 0 };
  const found: SessionEvent[] = [];
  for await (const events of readEvents(library, transcript, progress, place.offset + place.length))
    found.push(...events.filter((event) => event.place?.offset === place.offset));
  return found;
}
