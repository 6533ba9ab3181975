import type { Fleet } from '../fleet/fleet.ts';
import type { SessionState } from '../session/state.ts';
import type { EventOf, Place, SessionEvent } from '../session/events.ts';
import type { TimelineEntry } from '../session/session.ts';
import { resolvePath } from '../shell/paths.ts';
import { actionPassages, aside, editPassages, field } from './action.ts';
import { markdownLines } from './markdown.ts';
import type { Passage } from './wrap.ts';

/** Of an output longer than this, both ends are shown. */
const MAX_TEXT_LENGTH = 100_000;
const BLANK: Passage = { text: '' };

/** The whole text of timeline entries, fetched from their transcript. With a `path`, only that file's edits. */
export async function readFullEntries(
  { entries, path }: { entries: readonly TimelineEntry[]; path?: string },
  state: SessionState,
  eventsAt: Fleet['eventsAt'],
): Promise<Passage[]> {
  const { cwd } = state.session.meta;
  const fetch = async (place: Place | undefined): Promise<SessionEvent[]> => (place ? eventsAt(state, place) : []);

  async function whole(entry: TimelineEntry): Promise<Passage[]> {
    const [events, ending] = await Promise.all([fetch(entry.place), fetch(path ? undefined : entry.call?.resultPlace)]);
    const render = entry.kind === 'reply' ? markdownLines : undefined;
    if (!entry.call) return bothEnds(messageIn(events, entry) ?? entry.text).map((passage) => ({ ...passage, render }));
    const call = ofCall(events, 'call', entry.call.id);
    if (path !== undefined) {
      const changes = call?.action.type === 'edit' && entry.call.outcome === 'ok' ? call.action.changes : [];
      return changes
        .filter((change) => resolvePath(change.path, cwd) === path)
        .flatMap((change) => editPassages(change, cwd));
    }
    const { outcome, exitCode, error } = entry.call;
    return [
      ...(call ? actionPassages(call.action, cwd) : [{ text: entry.text }]),
      ...field('Its reason', call?.reason),
      BLANK,
      aside(`${outcome ?? 'no result'}${exitCode === undefined || exitCode < 0 ? '' : `, exit code ${exitCode}`}`),
      ...bothEnds(ofCall(ending, 'result', entry.call.id)?.output ?? error ?? ''),
    ];
  }

  const parts = (await Promise.all(entries.map(whole))).filter((part) => part.length > 0);
  const passages = parts.flatMap((part, index) => (index > 0 ? [BLANK, ...part] : part));
  return passages.length > 0 ? passages : [aside('Nothing more is at hand. fleetwatch export has the whole record.')];
}

function messageIn(events: readonly SessionEvent[], { kind, text }: TimelineEntry): string | undefined {
  const texts = events.flatMap((event) => {
    if (event.kind === 'turn') return kind === 'failed' ? (event.error ?? []) : [];
    return (event.kind === 'prompt' || event.kind === 'reply') && event.kind === kind ? event.text : [];
  });
  // One record can hold several messages, and the entry has the opening of its own.
  return texts.find((whole) => whole.startsWith(text.slice(0, -1))) ?? texts[0];
}

function ofCall<Kind extends 'call' | 'result'>(
  events: SessionEvent[],
  kind: Kind,
  id: string,
): EventOf<Kind> | undefined {
  return events.find((event): event is EventOf<Kind> => event.kind === kind && 'id' in event && event.id === id);
}

function bothEnds(text: string): Passage[] {
  if (text.length <= MAX_TEXT_LENGTH) return text.trim() ? [{ text: text.trimEnd() }] : [];
  return [
    { text: text.slice(0, MAX_TEXT_LENGTH / 2) },
    aside(`… ${text.length - MAX_TEXT_LENGTH} characters left out. fleetwatch export has them. …`),
    { text: text.slice(-MAX_TEXT_LENGTH / 2) },
  ];
}
