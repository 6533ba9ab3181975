import { isDeepStrictEqual } from 'node:util';
import type { Adapter } from '../adapters/adapter.ts';
import type { FollowedSession, Observation, ObserveContext, SessionObservation } from '../adapters/observation.ts';
import { reportFault } from '../machine/log.ts';
import { parentOf } from '../machine/source/file-list.ts';
import { Unreachable } from '../machine/source/source.ts';
import type { Presence } from '../session/presence.ts';
import { deepCopy } from '../session/snapshot.ts';
import type { SideFileCache } from '../store/side-files.ts';

/** `fault` says what failed, if fleetwatch's own code threw while finding this out. */
export type ObservedSession = SessionObservation & { fault?: string };
type HomeObservation = Observation & { fault?: string };

/** What all the homes of a host are observed with. */
export type HostView = Pick<ObserveContext, 'machine' | 'now' | 'inspector' | 'hooksFolder'> & { files: SideFileCache };

type HomeView = Pick<ObserveContext, 'home' | 'transcripts' | 'childrenOf'>;

/** Asks one home's adapter what side files, processes and panes add to the transcripts, and only when that may differ. */
export class HomeObserver {
  /** By session id. An entry stays the same object until it differs. */
  readonly observed = new Map<string, ObservedSession>();
  latest: HomeObservation = { sessions: new Map(), others: unknownHolder('no process has been looked at yet') };
  /** Something has changed since the last `observe`. */
  isDue = true;
  readonly #adapter: Adapter;
  readonly #view: HomeView;
  readonly #onChange: (ids: Iterable<string>) => void;
  readonly #sessions = new Map<string, FollowedSession>();
  readonly #sideFacts = new Map<string, ObservedSession | undefined>();
  readonly #staleFacts = new Set<string>();
  /** By the path of a side file or folder, the sessions whose facts were made from it. */
  readonly #dependants = new Map<string, Set<string>>();
  #hasObserved = false;

  constructor(adapter: Adapter, view: HomeView, onChange: (ids: Iterable<string>) => void) {
    this.#adapter = adapter;
    this.#view = view;
    this.#onChange = onChange;
  }

  /** `undefined` for one that is no longer followed. */
  noteSession(id: string, session: FollowedSession | undefined): void {
    if (session) this.#sessions.set(id, session);
    else this.#sessions.delete(id);
    this.#staleFacts.add(id);
    this.isDue = true;
  }

  noteFile(path: string): void {
    this.isDue = true;
    // The first walk brings every file, before any has been asked for.
    if (this.#dependants.size === 0) return;
    for (const asked of [path, parentOf(path)])
      for (const id of this.#dependants.get(asked) ?? []) this.#staleFacts.add(id);
  }

  /** Has every session's side files asked for anew, which also forgets those that are no longer needed. */
  forgetFacts(): void {
    this.#dependants.clear();
    for (const id of this.#sessions.keys()) this.#staleFacts.add(id);
    this.isDue = true;
  }

  /** `hasFolders` says whether any of the adapter's `folders` exists. */
  async observe(host: HostView, hasFolders: boolean): Promise<void> {
    this.isDue = false;
    // Most people use only a few of the agents. One that has written nothing, and does not run, has no session.
    if (!this.#hasObserved && !hasFolders && !(await this.#mayBeRunning(host))) return;
    const stale = [...this.#staleFacts];
    this.#staleFacts.clear();
    await Promise.all(stale.map((id) => this.#readSideFacts(id, host)));
    this.#merge(stale);

    const before = this.latest;
    let after = await this.#askAdapter(host);
    // A new wait raises an alarm, so it must not rest on a look at the panes that is older than the transcript.
    if (this.#hasObserved && hasNewWait(before, after)) {
      await host.inspector.refresh('all');
      after = await this.#askAdapter(host);
    }
    const changesAll = before.fault !== after.fault || !isDeepStrictEqual(before.others, after.others);
    this.latest = changesAll ? after : { ...after, others: before.others };
    this.#hasObserved = true;
    this.#merge(new Set([...before.sessions.keys(), ...after.sessions.keys()]));
    if (changesAll) this.#onChange(this.#sessions.keys());
  }

  async #mayBeRunning({ inspector }: HostView): Promise<boolean> {
    const processes = (await inspector.processes()) ?? [];
    return processes.some(({ argv }) => argv.some((word) => word.includes(this.#adapter.vendor)));
  }

  async #readSideFacts(id: string, { files: sideFiles, hooksFolder }: HostView): Promise<void> {
    const session = this.#sessions.get(id);
    if (!session) return void this.#sideFacts.delete(id);
    const files = sideFiles.traced((path) =>
      this.#dependants.set(path, (this.#dependants.get(path) ?? new Set()).add(id)),
    );
    try {
      this.#sideFacts.set(id, await this.#adapter.sideFacts?.(session, { home: this.#view.home, files, hooksFolder }));
    } catch (error) {
      this.#sideFacts.set(id, { fault: this.#faultOf('reading its side files', error) });
    }
  }

  async #askAdapter(host: HostView): Promise<HomeObservation> {
    try {
      return await this.#adapter.observe({ ...host, ...this.#view, sessions: this.#sessions });
    } catch (error) {
      const fault = this.#faultOf('looking at its processes', error);
      return { sessions: new Map(), others: unknownHolder('its processes could not be made out'), fault };
    }
  }

  #faultOf(task: string, error: unknown): string {
    if (error instanceof Unreachable) throw error;
    return reportFault(task, error, { vendor: this.#adapter.vendor, home: this.#view.home });
  }

  /** Lays what `observe` said over the side facts. */
  #merge(ids: Iterable<string>): void {
    const changed: string[] = [];
    for (const id of ids) {
      const [under, over] = [this.#sideFacts.get(id), this.latest.sessions.get(id)];
      const merged =
        under && over
          ? { ...under, ...defined(over), facts: { ...under.facts, ...defined(over.facts) } }
          : (over ?? under);
      if (isDeepStrictEqual(merged, this.observed.get(id))) continue;
      // The adapter's objects may be its own working state, and rows must not change once made.
      if (merged) this.observed.set(id, deepCopy(merged));
      else this.observed.delete(id);
      changed.push(id);
    }
    this.#onChange(changed);
  }
}

export function isOpen({ presence }: { presence?: Presence } = {}): boolean {
  if (!presence || presence.holder === 'nobody') return false;
  return presence.holder !== 'unknown' || presence.signal !== undefined;
}

function unknownHolder(because: string): Presence {
  return { holder: 'unknown', because };
}

function defined<Fields extends object>(fields: Fields | undefined): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}

function hasNewWait(before: Observation, after: Observation): boolean {
  return [...after.sessions].some(([id, { presence }]) => {
    const [was, is] = [before.sessions.get(id)?.presence?.signal, presence?.signal];
    // One with a time of its own was read from a file.
    if (is?.at !== undefined && !is.doubtful) return false;
    return is?.activity === 'blocked' && (was?.activity !== 'blocked' || was.callId !== is.callId);
  });
}
