import { isDeepStrictEqual } from 'node:util';
import type { Adapter } from '../adapters/adapter.ts';
import type { FollowedSession, Observation, ObserveContext, SessionObservation } from '../adapters/observation.ts';
import { type FileChange, Unreachable } from '../machine/source/source.ts';
import { Catalog } from '../store/files.ts';
import { findCopies } from '../session/transcript/copies.ts';
import { Follower, type FollowerTools } from './follower.ts';
import type { Library, Transcript } from '../session/transcript/events.ts';

/** Which sessions are wanted, live ones aside. */
export interface Window {
  /** On the host's clock. */
  from: number;
  pinned?: string;
}

/** A subagent's file can be written a little after its parent's last record. */
const SUBAGENT_LAG = 3_600_000;

/** One agent home on one host: the sessions followed in it, and what its adapter last observed. */
export class Home {
  readonly adapter: Adapter;
  readonly path: string;
  readonly catalog: Catalog;
  readonly library: Library;
  readonly followers = new Map<string, Follower>();
  observation: Observation = {
    sessions: new Map(),
    others: { holder: 'unknown', because: 'no process has been looked at yet' },
  };
  hasBeenObserved = false;
  readonly #tools: FollowerTools;

  constructor(
    adapter: Adapter,
    path: string,
    tools: Omit<FollowerTools, 'library'> & Omit<Library, 'reader' | 'find'>,
  ) {
    this.adapter = adapter;
    this.path = path;
    this.catalog = new Catalog(adapter, path);
    const { source, readSize } = tools;
    this.library = { source, readSize, reader: adapter, find: (name) => this.catalog.find(name) };
    this.#tools = { ...tools, library: this.library };
  }

  /** The follower that must catch up, or whether the set of sessions may have changed. */
  notice(change: FileChange): Follower | boolean {
    const id = this.catalog.apply(change);
    if (id === undefined) return false;
    const follower = this.followers.get(id);
    const transcript = follower && this.catalog.sessions.get(id);
    if (!follower || !transcript) return true;
    follower.transcript = transcript;
    return follower;
  }

  /** Starts and stops following sessions, and gives the new followers. */
  reconcile(window: Window): Follower[] {
    const wanted = this.#wanted(window);
    for (const [id, follower] of this.followers) {
      if (wanted.has(id)) continue;
      this.#tools.backlog?.drop(follower);
      this.followers.delete(id);
    }
    const fresh = [...wanted.values()].filter(({ id }) => !this.followers.has(id));
    return fresh.map((transcript) => {
      const follower = new Follower(transcript, this.#tools);
      this.followers.set(transcript.id, follower);
      return follower;
    });
  }

  /** Whether some open session, or a followed one's parent, is not followed yet. */
  get lacksFollowers(): boolean {
    const lacks = (id: string | undefined): boolean =>
      id !== undefined && !this.followers.has(id) && this.catalog.sessions.has(id);
    for (const [id, sighting] of this.observation.sessions) if (isOpen(sighting) && lacks(id)) return true;
    for (const id of this.followers.keys()) if (lacks(this.parentOf(id))) return true;
    return false;
  }

  openTranscripts(): string[] {
    const open = [...this.followers].filter(([id]) => isOpen(this.observation.sessions.get(id)));
    return open.map(([, { transcript }]) => transcript.file.path);
  }

  parentOf(id: string): string | undefined {
    return (
      this.observation.sessions.get(id)?.facts?.parent ??
      this.catalog.sessions.get(id)?.parent ??
      this.followers.get(id)?.reading?.session.meta.parent
    );
  }

  async discountCopies(): Promise<void> {
    const { library } = this;
    if (!library.reader.markOf) return;
    const whole = [...this.followers.values()].flatMap((follower) => {
      const { transcript, reading, isComplete, unreadable } = follower;
      return reading && isComplete && !unreadable ? [{ follower, library, transcript, reading }] : [];
    });
    for (const [{ follower }, copied] of await findCopies(whole)) await follower.discount(copied);
  }

  async observe(
    setting: Omit<ObserveContext, 'home' | 'sessions' | 'childrenOf' | 'transcripts'>,
  ): Promise<Observation> {
    const sessions: FollowedSession[] = [];
    for (const [id, { reading, transcript }] of this.followers)
      if (reading)
        sessions.push({
          id,
          file: transcript.file,
          session: reading.session,
          state: reading.state as FollowedSession['state'],
        });
    try {
      const context = { ...setting, home: this.path, transcripts: this.catalog.sessions };
      const side = await Promise.all(sessions.map(async (session) => this.adapter.sideFacts?.(session, context)));
      const childrenOf = (parent: string): string[] =>
        sessions.filter(({ id }, at) => (side[at]?.facts?.parent ?? this.parentOf(id)) === parent).map(({ id }) => id);
      const byId = new Map(sessions.map((session) => [session.id, session]));
      const observation = await this.adapter.observe({ ...context, sessions: byId, childrenOf });
      sessions.forEach(({ id }, at) => {
        const [under, over] = [side[at], observation.sessions.get(id)];
        const overruling = Object.entries(over?.facts ?? {}).filter(([, value]) => value !== undefined);
        const facts = { ...under?.facts, ...Object.fromEntries(overruling) };
        if (under) observation.sessions.set(id, { ...under, ...over, facts });
      });
      return observation;
    } catch (error) {
      if (error instanceof Unreachable) throw error;
      // One odd side file must hide no session, least of all another vendor's.
      return { sessions: new Map(), others: { holder: 'unknown', because: 'its processes could not be made out' } };
    }
  }

  /** Keeps the objects that have not changed, so that rows made from them can be kept too. */
  accept(next: Observation): void {
    const kept = <Value>(before: Value | undefined, after: Value): Value =>
      isDeepStrictEqual(before, after) ? (before as Value) : after;
    const sessions = new Map<string, SessionObservation>();
    for (const [id, sighting] of next.sessions) sessions.set(id, kept(this.observation.sessions.get(id), sighting));
    this.hasBeenObserved = true;
    this.observation = { ...next, sessions, others: kept(this.observation.others, next.others) };
  }

  #wanted({ from, pinned }: Window): Map<string, Transcript> {
    const { sessions } = this.catalog;
    const wanted = new Map<string, Transcript>();
    const want = (id: string | undefined): void => {
      const transcript = id === undefined ? undefined : sessions.get(id);
      if (!transcript || wanted.has(transcript.id)) return;
      wanted.set(transcript.id, transcript);
      want(this.parentOf(transcript.id));
    };
    const spans = [...this.followers].flatMap(([id, { session }]) => (isPinned(id, pinned) ? [session] : []));
    // Only its own first record names some subagents' parent, so for a pinned session all of its time are read.
    const duringPinned = (at: number): boolean =>
      spans.some(({ startedAt = Infinity, lastEventAt = 0 }) => at >= startedAt && at <= lastEventAt + SUBAGENT_LAG);
    for (const { id, file } of sessions.values())
      if (file.modifiedAt >= from || isPinned(id, pinned) || duringPinned(file.modifiedAt)) want(id);
    for (const [id, sighting] of this.observation.sessions) if (isOpen(sighting)) want(id);
    for (const { id, parent } of sessions.values()) if (parent !== undefined && wanted.has(parent)) want(id);
    return wanted;
  }
}

export function isOpen(sighting: SessionObservation | undefined): boolean {
  const presence = sighting?.presence;
  return (
    presence !== undefined &&
    presence.holder !== 'nobody' &&
    (presence.holder !== 'unknown' || presence.signal !== undefined)
  );
}

/** A file's name may hold only the start of its session's id. */
export function isPinned(id: string, pinned: string | undefined): boolean {
  if (pinned === undefined) return false;
  const length = Math.min(id.length, pinned.length);
  return id.slice(0, length).toLowerCase() === pinned.slice(0, length).toLowerCase();
}
