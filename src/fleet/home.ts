import type { Adapter } from '../adapters/adapter.ts';
import type { FollowedSession } from '../adapters/observation.ts';
import type { SessionFolder } from '../machine/projects.ts';
import { type FileChange, isBelow } from '../machine/source/file-list.ts';
import { FILES_PER_TURN, pauseAfter } from '../machine/turns.ts';
import { findCopies } from '../session/transcript/copies.ts';
import type { ReadContext } from '../session/transcript/events.ts';
import { openHome } from '../session/transcript/folded.ts';
import { pathInHome } from '../store/moved.ts';
import type { SessionStore, StoreContext, Transcript } from '../store/store.ts';
import { oneLine } from '../text/clean.ts';
import { Follower, type FollowOptions } from './follower.ts';
import { Grouping } from './grouping.ts';
import { HomeObserver, isOpen } from './observer.ts';

/** A subagent's file can be written a little after its parent's last record. */
const SUBAGENT_LAG_MS = 3_600_000;

/** Which sessions are wanted, besides the open ones. */
export interface SessionFilter {
  /** Those active since this time, on the host's clock. */
  from: number;
  /** Those whose id starts so. */
  pinned?: string;
  /** Those with these ids. */
  included?: ReadonlySet<string>;
}

/** One agent home on one host: which of its sessions are followed, and how they are related. */
export class AgentHome {
  readonly adapter: Adapter;
  readonly path: string;
  /** Where the adapter's `folders` lie. */
  readonly roots: readonly string[];
  readonly store: SessionStore;
  readonly context: ReadContext;
  readonly observer: HomeObserver;
  readonly followers = new Map<string, Follower>();
  /** The sessions whose rows may be out of date. The state builder empties it. */
  readonly changedIds = new Set<string>();
  /** The changed files that the store has yet to hear of. */
  readonly pendingChanges: FileChange[] = [];
  readonly #options: FollowOptions;
  readonly #families = new Grouping();
  readonly #behind = new Set<Follower>();
  /** The few that may come to need a retry, so that a poll does not cost a pass over all. */
  readonly #unsettled = new Set<Follower>();
  /** The sessions that may have to be followed or dropped, so that a change does not cost a pass over all of them. */
  #toCheck: Set<string> | 'all' = 'all';
  /** A session that is a copy of another has the same first record. */
  readonly #byFirstRecord = new Grouping();
  readonly #changedFirstRecords = new Set<string>();

  constructor(adapter: Adapter, storeContext: StoreContext, options: FollowOptions) {
    this.adapter = adapter;
    this.path = storeContext.home;
    this.roots = adapter.folders.map((folder) => pathInHome(storeContext, folder));
    this.context = openHome(adapter, storeContext);
    this.store = this.context.store;
    this.#options = options;
    const view = {
      home: this.path,
      transcripts: this.store.transcripts,
      childrenOf: (id: string) => this.childrenOf(id),
    };
    this.observer = new HomeObserver(adapter, view, (ids) => {
      for (const id of ids) this.#noteChange(id);
    });
  }

  get needsChecking(): boolean {
    return this.#toCheck === 'all' || this.#toCheck.size > 0;
  }

  get hasWork(): boolean {
    return this.pendingChanges.length + this.#behind.size > 0;
  }

  parentOf(id: string): string | undefined {
    return this.#families.groupOf(id);
  }

  childrenOf(id: string): string[] {
    return this.#families.membersOf(id);
  }

  cwdOf(id: string): string | undefined {
    return this.observer.observed.get(id)?.facts?.cwd ?? this.followers.get(id)?.folded?.session.meta.cwd;
  }

  /** The folders of the sessions in `changedIds`. */
  changedFolders(): SessionFolder[] {
    return [...this.changedIds].flatMap((id) => {
      const [cwd, branch] = [this.cwdOf(id), this.followers.get(id)?.folded?.session.meta.branch];
      return cwd === undefined ? [] : { cwd, branch, isInUse: isOpen(this.observer.observed.get(id)) };
    });
  }

  /** `unreadable` has the reason for each of the host's folders that could not be listed. */
  warning(unreadable: ReadonlyMap<string, string>): string | undefined {
    const [first, ...more] = [...unreadable.keys()].filter((folder) => isBelow(this.path, folder)).sort();
    const which = `${first}${more.length > 0 ? ` and ${more.length} more` : ''}`;
    const ofFolders =
      first && oneLine(`${which} cannot be read (${unreadable.get(first)}), so sessions may be missing`);
    return this.store.warning ?? this.observer.latest.fault ?? ofFolders;
  }

  openTranscripts(): string[] {
    const open = [...this.observer.latest.sessions].filter(([, observed]) => isOpen(observed));
    return open.flatMap(([id]) => this.store.transcripts.get(id)?.file.path ?? []);
  }

  noteFile(change: FileChange): void {
    this.pendingChanges.push(change);
    this.observer.noteFile(change.path);
  }

  /** Sessions may have come into the filter or left it, and the links to side files may be out of date. */
  checkAll(): void {
    this.#toCheck = 'all';
    this.observer.forgetFacts();
    for (const id of [...this.followers.keys(), ...this.observer.observed.keys()]) this.changedIds.add(id);
  }

  /** Has the next `catchUp` read those again that need it with no change announced, and returns whether there are any. */
  retry(): boolean {
    for (const follower of this.#unsettled) if (follower.needsRetry) this.#behind.add(follower);
    return this.#behind.size > 0;
  }

  /** After a dropped link, any read may have been cut short. */
  retryAll(): void {
    for (const follower of this.followers.values()) if (follower.phase !== 'unread') this.#behind.add(follower);
  }

  /** Hands the changed files to the store. Resolves to whether a followed transcript has gone. */
  async updateStore(): Promise<boolean> {
    let hasLostOne = false;
    for (let left = this.pendingChanges.length; left > 0; left -= FILES_PER_TURN) {
      const changes = this.pendingChanges.slice(0, FILES_PER_TURN);
      const ids = await this.store.update(changes);
      // Only now, so that they are not lost if the link drops.
      this.pendingChanges.splice(0, changes.length);
      hasLostOne = this.#noteTranscripts(ids) || hasLostOne;
      await pauseAfter(changes.length);
    }
    return hasLostOne;
  }

  #noteTranscripts(ids: readonly string[]): boolean {
    let hasLostOne = false;
    for (const id of ids) {
      const follower = this.followers.get(id);
      const transcript = this.store.transcripts.get(id);
      if (follower && transcript) {
        follower.transcript = transcript;
        if (follower.phase !== 'unread') this.#behind.add(follower);
      } else this.#check(id);
      if (!follower && transcript?.parent !== this.parentOf(id)) this.#link(id);
      hasLostOne ||= follower !== undefined && !transcript;
    }
    return hasLostOne;
  }

  /** Reads what is new in the followed transcripts, and resolves to their followers. */
  async catchUp(): Promise<Follower[]> {
    const behind = [...this.#behind];
    this.#behind.clear();
    await Promise.all(behind.map((follower) => follower.catchUp()));
    return behind;
  }

  /** Starts and stops following sessions. Returns those that are wanted and have yet to be read. */
  select(filter: SessionFilter): Follower[] {
    if (!this.needsChecking) return [];
    const [toCheck, { transcripts }] = [this.#toCheck, this.store];
    this.#toCheck = new Set();
    const matches = this.#matcher(filter);
    const followsRelative = (id: string, { parent }: Transcript): boolean =>
      (parent !== undefined && this.followers.has(parent)) ||
      this.childrenOf(id).some((child) => this.followers.has(child));
    const wanted = new Set<string>();
    for (const id of toCheck === 'all' ? transcripts.keys() : toCheck) {
      const transcript = transcripts.get(id);
      if (transcript && (matches(transcript) || (toCheck !== 'all' && followsRelative(id, transcript)))) wanted.add(id);
    }
    // A set's iterator also visits what is added meanwhile, so this takes in whole families.
    for (const id of wanted) {
      const children = this.childrenOf(id).filter((child) => transcripts.get(child)?.parent === id);
      for (const relative of [this.parentOf(id) ?? id, ...children])
        if (transcripts.has(relative)) wanted.add(relative);
    }
    for (const id of toCheck === 'all' ? this.followers.keys() : toCheck)
      if (toCheck === 'all' ? !wanted.has(id) : !transcripts.has(id)) this.#drop(id);
    const followers = [...wanted].map((id) => this.followers.get(id) ?? this.#follow(id, transcripts.get(id)!));
    return followers.filter(({ phase }) => phase === 'unread');
  }

  async excludeCopiedPrefixes(): Promise<void> {
    const ids = [...this.#changedFirstRecords].flatMap((first) => this.#byFirstRecord.membersOf(first));
    this.#changedFirstRecords.clear();
    const candidates = ids.flatMap((id) => {
      const follower = this.followers.get(id);
      if (!follower?.folded || follower.phase !== 'complete') return [];
      return { follower, context: this.context, transcript: follower.transcript, folded: follower.folded };
    });
    for (const [{ follower }, copied] of await findCopies(candidates)) await follower.excludeCopiedPrefix(copied);
  }

  close(): void {
    const followers = [...this.followers.values()];
    for (const follower of followers) {
      follower.stop();
      follower.save();
    }
    this.#options.rowCache?.save(followers.map(({ transcript }) => transcript));
  }

  #matcher({ from, pinned, included }: SessionFilter): (transcript: Transcript) => boolean {
    // Some subagents name their parent only in their own first record, so all that ran during a pinned session are read.
    const pinnedOnes = pinned === undefined ? [] : [...this.followers].filter(([id]) => isPinned(id, pinned));
    const ranDuring = (at: number, { folded }: Follower): boolean =>
      at >= (folded?.session.startedAt ?? Infinity) && at <= (folded?.session.lastEventAt ?? 0) + SUBAGENT_LAG_MS;
    return ({ id, file: { modifiedAt } }) =>
      modifiedAt >= from ||
      isOpen(this.observer.observed.get(id)) ||
      isPinned(id, pinned) ||
      included?.has(id) ||
      pinnedOnes.some(([, follower]) => ranDuring(modifiedAt, follower));
  }

  #follow(id: string, transcript: Transcript): Follower {
    const follower = new Follower(transcript, this.context, this.#options, () => {
      if (follower.isSettled) this.#unsettled.delete(follower);
      else this.#unsettled.add(follower);
      this.#noteFold(id);
    });
    this.followers.set(id, follower);
    return follower;
  }

  #drop(id: string): void {
    const follower = this.followers.get(id);
    follower?.stop();
    if (follower) this.#unsettled.delete(follower);
    this.followers.delete(id);
    this.#noteFold(id);
  }

  #noteFold(id: string): void {
    const { folded, transcript } = this.followers.get(id) ?? {};
    const state = folded?.state as FollowedSession['state'];
    this.observer.noteSession(
      id,
      folded && transcript && { id, file: transcript.file, session: folded.session, state },
    );
    for (const first of [this.#byFirstRecord.groupOf(id), folded?.firstRecord])
      if (first) this.#changedFirstRecords.add(first);
    this.#byFirstRecord.set(id, folded?.firstRecord);
    this.#noteChange(id);
  }

  #noteChange(id: string): void {
    this.changedIds.add(id);
    this.#link(id);
    const needed = this.followers.has(id) ? this.parentOf(id) : isOpen(this.observer.observed.get(id)) ? id : undefined;
    if (needed !== undefined && !this.followers.has(needed) && this.store.transcripts.has(needed)) this.#check(needed);
  }

  #check(id: string): void {
    if (this.#toCheck !== 'all') this.#toCheck.add(id);
  }

  #link(id: string): void {
    const before = this.parentOf(id);
    const parent =
      this.observer.observed.get(id)?.facts?.parent ??
      this.store.transcripts.get(id)?.parent ??
      this.followers.get(id)?.folded?.session.meta.parent;
    if (before !== undefined && before !== parent) this.changedIds.add(before);
    this.#families.set(id, parent);
  }
}

/** A file's name may hold only the start of its session's id. */
export function isPinned(id: string, pinned: string | undefined): boolean {
  if (pinned === undefined) return false;
  const length = Math.min(id.length, pinned.length);
  return id.slice(0, length).toLowerCase() === pinned.slice(0, length).toLowerCase();
}
