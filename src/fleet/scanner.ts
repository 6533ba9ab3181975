import { setImmediate } from 'node:timers/promises';
import { createInspector } from '../machine/processes/index.ts';
import type { Inspector } from '../machine/processes/inspector.ts';
import type { Observation } from '../adapters/observation.ts';
import { USUAL_PATIENCE } from '../session/decide.ts';
import type { FileChange, Machine } from '../machine/source/source.ts';
import type { Backlog } from './history-queue.ts';
import { Cache } from '../store/cache.ts';
import { Checkpoints } from '../session/transcript/checkpoints.ts';
import { FileIndex } from './file-index.ts';
import type { Follower } from './follower.ts';
import type { Located } from './history.ts';
import { Home } from './home.ts';
import { HomeStates, type Viewpoint } from './state-builder.ts';
import { homesOn, hooksFolderOn } from './host-files.ts';
import type { FleetOptions, HostSpec } from './options.ts';
import { Projects } from '../machine/projects.ts';
import { SideFileCache } from '../store/side-files.ts';
import { type HomeState, type SessionState, withSubagents } from '../session/state.ts';

/** Sessions are opened this many at a time, newest first: about a screenful. */
const WAVE = 50;
const FIRST_LOCAL_WAVE = 8;
/** A longer chunk would hold up a key. */
const LIVE_READ_SIZE = 256 * 1024;

/** Finds out what there is to know on one connected host. It keeps no timers: it looks when it is told to. */
export class Scout {
  readonly homes: readonly Home[];
  readonly index: FileIndex;
  inspector!: Inspector;
  sideFiles!: SideFileCache;
  #projects!: Projects;
  #machine!: Machine;
  readonly #host: HostSpec;
  readonly #cache: Cache | undefined;
  readonly #options: FleetOptions;
  readonly #builders: readonly HomeStates[];
  #needsReconciling = true;

  constructor(
    host: HostSpec,
    machine: Machine,
    options: FleetOptions,
    live?: { backlog: Backlog; onHistoryRead: () => void },
  ) {
    this.#host = host;
    this.#options = options;
    this.#cache = options.cacheFolder === undefined ? undefined : new Cache(options.cacheFolder);
    const readSize = live ? Math.min(machine.readSize, LIVE_READ_SIZE) : machine.readSize;
    const tools = {
      source: host.source,
      readSize,
      checkpoints: this.#cache && new Checkpoints(this.#cache, host.transport?.id ?? ''),
      rowsOnly: options.rowsOnly,
      backlog: undefined,
      onHistoryRead: () => {},
      ...live,
    };
    this.homes = homesOn(host, machine, options.adapters).map(({ adapter, path }) => new Home(adapter, path, tools));
    this.#builders = this.homes.map((home) => new HomeStates(home));
    const folders = this.homes.flatMap(({ adapter, path }) => adapter.folders.map((folder) => `${path}/${folder}`));
    this.index = new FileIndex([...folders, hooksFolderOn(host, machine)]);
    this.reconnected(machine);
  }

  /** Drops what was learnt of processes and side files, and keeps the transcripts' offsets. */
  reconnected(machine: Machine): void {
    const { source } = this.#host;
    this.#machine = machine;
    this.inspector = createInspector(
      source,
      machine,
      this.#options.adapters.flatMap(({ paneOptions = [] }) => paneOptions),
      this.#options.now,
    );
    this.sideFiles = new SideFileCache(source, machine.readSize, this.index);
    this.#projects = new Projects(source, machine.home);
  }

  /** Walks the folders anew. Resolves to the followers that must catch up. */
  async rescan(): Promise<Follower[]> {
    this.#needsReconciling = true;
    return this.#route(await this.index.rescan(this.#host.source));
  }

  /** The followers that must catch up. */
  notice(changes: readonly FileChange[]): Follower[] {
    for (const change of changes) this.index.apply(change);
    return this.#route(changes);
  }

  /** Sessions may have come into the window of time, or left it. */
  reconsider(): void {
    this.#needsReconciling = true;
  }

  /** Opens the sessions that should be followed and are not, and observes. `onWave` is told of each screenful. */
  async look(onWave?: () => Promise<void>): Promise<void> {
    let hasOpened;
    do {
      const fresh = this.#reconcile();
      hasOpened = fresh.length > 0;
      let isFirst = true;
      do {
        await this.#openWave(fresh, isFirst, onWave !== undefined);
        isFirst = false;
        if (onWave || fresh.length === 0) await Promise.all(this.homes.map((home) => this.#observe(home)));
        await onWave?.();
      } while (fresh.length > 0);
      // A session that was just read may name relatives.
      this.#needsReconciling ||=
        (hasOpened && this.#options.pinned !== undefined) || this.homes.some((home) => home.lacksFollowers);
    } while (this.#needsReconciling);
  }

  get hasLostTranscript(): boolean {
    const hasLost = ({ followers, catalog }: Home): boolean =>
      [...followers.keys()].some((id) => !catalog.sessions.has(id));
    return this.#needsReconciling && this.homes.some(hasLost);
  }

  get isUnsettled(): boolean {
    return this.homes.some(({ observation }) => observation.unsettled);
  }

  /** Whether time alone could change some row's state. */
  get dependsOnClock(): boolean {
    return this.#builders.some((builder) => builder.dependsOnClock);
  }

  sessions(): SessionState[] {
    const view = this.#viewpoint();
    return this.#builders.flatMap((builder) => builder.build(view));
  }

  locate(key: string): Located | undefined {
    return this.#builders.map((builder) => builder.locate(key)).find(Boolean);
  }

  describeHomes(shown: readonly SessionState[]): HomeState[] {
    const written = withSubagents(shown).filter(({ transcript }) => transcript);
    return this.homes.map(({ adapter: { vendor, folders }, path, catalog }) => {
      const folder = `${path}/${folders[0]}`;
      const transcripts = catalog.sessions.size;
      const older = transcripts - written.filter((state) => state.home === path && state.vendor === vendor).length;
      return { vendor, home: path, folder, exists: this.index.has(folder), transcripts, older };
    });
  }

  /** A session that has been open and silent for days may speak at any moment. */
  filesInUse(): string[] {
    return [...this.homes.flatMap((home) => home.openTranscripts()), ...this.sideFiles.paths()];
  }

  *followers(): Generator<Follower> {
    for (const home of this.homes) yield* home.followers.values();
  }

  saveCheckpoints(): void {
    for (const follower of this.followers()) follower.save();
    this.#cache?.prune(this.#options.now());
  }

  /** A remote host's reads must go out together. Local ones block, so keys get a turn after each. */
  async #openWave(fresh: Follower[], isFirst: boolean, isWatched: boolean): Promise<void> {
    if (!isWatched || this.#host.transport) {
      await Promise.all(fresh.splice(0, WAVE).map((follower) => follower.catchUp()));
      return;
    }
    for (const follower of fresh.splice(0, isFirst ? FIRST_LOCAL_WAVE : WAVE)) {
      await follower.catchUp();
      if (!isFirst) await setImmediate();
    }
  }

  #route(changes: readonly FileChange[]): Follower[] {
    const behind = new Set<Follower>();
    for (const home of this.homes) {
      // Most homes are empty, and a first walk brings thousands of files.
      for (const change of changes.filter(({ path }) => path.startsWith(home.path))) {
        const effect = home.notice(change);
        if (typeof effect === 'boolean') this.#needsReconciling ||= effect;
        else behind.add(effect);
      }
    }
    return [...behind];
  }

  #reconcile(): Follower[] {
    if (!this.#needsReconciling) return [];
    this.#needsReconciling = false;
    const view = this.#viewpoint();
    const modifiedAt = (follower: Follower): number => follower.transcript.file.modifiedAt;
    return this.homes.flatMap((home) => home.reconcile(view)).sort((a, b) => modifiedAt(b) - modifiedAt(a));
  }

  async #observe(home: Home): Promise<void> {
    const machine = this.#machine;
    const observe = (): Promise<Observation> => {
      const now = this.#options.now() + machine.clockOffset;
      return home.observe({
        machine,
        now,
        files: this.sideFiles,
        inspector: this.inspector,
        hooksFolder: hooksFolderOn(this.#host, machine),
      });
    };
    await home.discountCopies();
    const folders = [...home.followers.values()].map(({ reading }) => reading?.session.meta.cwd);
    let [observation] = await Promise.all([observe(), this.#projects.learn(folders)]);
    // A new wait raises an alarm, so it must not rest on a look at the panes that is older than the transcript.
    if (home.hasBeenObserved && hasNewWait(home.observation, observation)) {
      await this.inspector.refresh('all');
      observation = await observe();
    }
    await this.#projects.learn([...observation.sessions.values()].map(({ facts }) => facts?.cwd));
    home.accept(observation);
  }

  #viewpoint(): Viewpoint {
    const { since, pinned, patience, ignoreFolder } = this.#options;
    const { clockOffset } = this.#machine;
    const now = this.#options.now() + clockOffset;
    const { doubtAfter = USUAL_PATIENCE.doubtAfter, doneAfter = USUAL_PATIENCE.doneAfter } = patience ?? {};
    const [host, projects] = [this.#host.name, this.#projects];
    return {
      host,
      now,
      from: now - since,
      pinned,
      clockOffset,
      patience: { doubtAfter, doneAfter },
      projects,
      ignoreFolder,
    };
  }
}

function hasNewWait(before: Observation, after: Observation): boolean {
  return [...after.sessions].some(([id, { presence }]) => {
    const [was, is] = [before.sessions.get(id)?.presence?.signal, presence?.signal];
    return is?.activity === 'blocked' && (was?.activity !== 'blocked' || was.callId !== is.callId);
  });
}
