import type { SessionEvent } from './events.ts';
import { applyEvent, emptySession } from './fold.ts';
import type { TimelineEntry } from './session.ts';
import type { SessionState } from './state.ts';

/** How long folding may keep a key waiting. */
const SLICE_MS = 8;

/** Every entry of a session's timeline, of which the fold keeps only the latest. */
export async function wholeTimeline(events: AsyncIterable<SessionEvent>): Promise<TimelineEntry[]> {
  const session = emptySession();
  const dropped: TimelineEntry[] = [];
  let pauseAt = performance.now() + SLICE_MS;
  for await (const event of events) {
    // No event adds more than one entry, so at most the oldest is dropped.
    const [oldest] = session.timeline;
    applyEvent(session, event);
    if (oldest && session.timeline[0] !== oldest) dropped.push(oldest);
    if (performance.now() < pauseAt) continue;
    await new Promise(setImmediate);
    pauseAt = performance.now() + SLICE_MS;
  }
  return [...dropped, ...session.timeline];
}

/** The state with `whole` before its own entries. Unchanged if so much has happened since that the two no longer meet. */
export function withWholeTimeline(state: SessionState, whole: readonly TimelineEntry[] | undefined): SessionState {
  const { timeline, entryCount } = state.session;
  const missing = entryCount - timeline.length;
  if (!whole || missing === 0 || whole.length < missing) return state;
  return { ...state, session: { ...state.session, timeline: [...whole.slice(0, missing), ...timeline] } };
}
