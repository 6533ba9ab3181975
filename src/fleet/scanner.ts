import { log } from '../machine/log.ts';
import { createInspector } from '../machine/processes/index.ts';
import type { Inspector } from '../machine/processes/inspector.ts';
import { Projects } from '../machine/projects.ts';
import { isBelow } from '../machine/source/file-list.ts';
import type { FileChange, Machine } from '../machine/source/source.ts';
import { DEFAULT_STALLED_AFTER_MS } from '../session/concerns.ts';
import { DEFAULT_TIMEOUTS } from '../session/decide.ts';
import type { HomeState, SessionState } from '../session/state.ts';
import { Checkpoints } from '../session/transcript/checkpoints.ts';
import { Cache } from '../store/cache.ts';
import { checkedBytes } from '../store/checksum.ts';
import { SideFileCache } from '../store/side-files.ts';
import type { HostCache } from '../store/store.ts';
import { withoutDuplicates } from './duplicates.ts';
import { ConcernTracker } from './concerns.ts';
import type { Follower } from './follower.ts';
import type { HistoryQueue } from './history-queue.ts';
import { AgentHome, type SessionFilter } from './home.ts';
import { HostFiles } from './host-files.ts';
import { desktopHomesOn, type FleetOptions, type HomeSpec, homesOn, hooksFolderOn, type HostSpec } from './options.ts';
import { OpenQueue } from './open-queue.ts';
import { type BuildContext, SessionStateBuilder } from './state-builder.ts';

/** Folding a longer chunk would hold up a key. */
const MAX_LIVE_READ_BYTES = 256 * 1024;

/** Finds out what there is to know on one connected host. It keeps no timers: the scheduler says when. */
export class HostScanner {
  readonly homes: AgentHome[] = [];
  readonly files: HostFiles;
  inspector!: Inspector;
  #sideFiles!: SideFileCache;
  #projects!: Projects;
  #machine!: Machine;
  readonly #host: HostSpec;
  readonly #options: FleetOptions;
  readonly #cache: Cache | undefined;
  readonly #hostCache: HostCache | undefined;
  readonly #builders: SessionStateBuilder[] = [];
  readonly #openHome: (spec: HomeSpec) => AgentHome;
  readonly #hooksFolder: string;
  readonly #concerns = new ConcernTracker();
  readonly #unopened: OpenQueue;
  #hasHookNews = false;
  #sessions: readonly SessionState[] = [];

  /** Without a `historyQueue` it takes a single look, and reads each transcript whole. */
  constructor(host: HostSpec, machine: Machine, options: FleetOptions, historyQueue?: HistoryQueue) {
    const { source, transport } = host;
    this.#host = host;
    this.#options = options;
    this.files = new HostFiles(host, (root, changes) => this.#tellHomes(root, changes));
    this.#cache = options.cacheFolder === undefined ? undefined : new Cache(options.cacheFolder);
    this.#hostCache = this.#cache?.within(transport?.id ?? '');
    const checkpoints = this.#cache && new Checkpoints(this.#cache, transport?.id ?? '');
    const readSize = historyQueue ? Math.min(machine.readSize, MAX_LIVE_READ_BYTES) : machine.readSize;
    const isRemote = transport !== undefined;
    this.#unopened = new OpenQueue({ isRemote, isWatching: historyQueue !== undefined });
    const following = { checkpoints, historyQueue, checkedBytes: checkedBytes({ isRemote }) };
    // A look at all of history must not leave thousands of rows for each `status` to read. Nor may a script that works
    // out its `--since` make a new file at each run.
    const span = Math.ceil(Math.log2(options.since));
    this.#openHome = ({ adapter, path, moved }) => {
      const rowCache = options.rowsOnly ? checkpoints?.rowCache(`${adapter.vendor} ${path} ${span}`) : undefined;
      const storeContext = { home: path, moved, source, readSize, isRemote, cache: this.#hostCache };
      return new AgentHome(adapter, storeContext, { ...following, rowCache });
    };
    this.#addHomes(homesOn(host, machine, options.adapters));
    this.#hooksFolder = hooksFolderOn(host, machine);
    this.files.roots.set(this.#hooksFolder, false);
    this.reconnected(machine);
  }

  /** Whether another scan is needed at once. */
  get isBehind(): boolean {
    return !this.#unopened.isEmpty || this.homes.some((home) => home.needsChecking);
  }

  /** Drops what was learnt of processes and side files. Each transcript goes on from its cursor. */
  reconnected(machine: Machine): void {
    const [{ source }, { adapters, now }] = [this.#host, this.#options];
    this.#machine = machine;
    const paneOptions = adapters.flatMap((adapter) => adapter.paneOptions ?? []);
    const agentNames = new RegExp(adapters.map(({ vendor }) => vendor).join('|'));
    this.inspector = createInspector(source, machine, paneOptions, now, agentNames);
    this.#sideFiles = new SideFileCache(
      source,
      machine.readSize,
      { exists: this.files.roots, files: this.files.list },
      this.#hostCache,
    );
    this.#projects = new Projects(source, machine.home, this.#hostCache);
    for (const home of this.homes) home.retryAll();
    this.checkAll();
  }

  /** Takes in the homes that desktop apps have made, and resolves to whether any is new. Its folders have yet to be walked. */
  async findDesktopHomes(): Promise<boolean> {
    return this.#addHomes(await desktopHomesOn(this.#host, this.#machine, this.#options.adapters));
  }

  #addHomes(homes: readonly HomeSpec[]): boolean {
    const fresh = homes.filter(
      ({ adapter, path }) => !this.homes.some((home) => home.adapter === adapter && home.path === path),
    );
    for (const spec of fresh) {
      const home = this.#openHome(spec);
      this.homes.push(home);
      this.#builders.push(new SessionStateBuilder(this.#host.name, home));
      for (const root of home.roots) this.files.roots.set(root, false);
    }
    return fresh.length > 0;
  }

  /** Looks at the side files that no watch covers. */
  async pollSideFiles(): Promise<void> {
    for (const path of await this.#sideFiles.poll()) for (const { observer } of this.homes) observer.noteFile(path);
  }

  /** Has the next scan apply the filter to every session, since time has passed or the filter has changed. */
  checkAll(): void {
    this.#sideFiles.forgetUnused();
    for (const home of this.homes) home.checkAll();
    this.#projects.keepOnly(new Set(this.homes.flatMap((home) => home.changedFolders().map(({ cwd }) => cwd))));
  }

  /** Has the next build decide anew the states that time alone could change, and returns whether there are any. */
  checkClock(): boolean {
    for (const { home, clockBound } of this.#builders) for (const id of clockBound) home.changedIds.add(id);
    return this.#isConcernDue() || this.#builders.some(({ clockBound }) => clockBound.size > 0);
  }

  msUntilRecheck(): number {
    return Math.min(...this.homes.map(({ observer }) => observer.latest.recheckAt ?? Infinity)) - this.#hostNow();
  }

  /**
   * Reads what has changed, and opens some more sessions. It was `routine` if that was only more steps in turns that
   * were known to be under way, which cannot change any state.
   */
  async read(): Promise<{ changed: Follower[]; isRoutine: boolean }> {
    const homes = this.homes.filter((home) => home.hasWork);
    const fileChanges = homes.map((home) => [...home.pendingChanges]);
    await Promise.all(homes.map((home) => this.#updateStore(home)));
    const filter = this.#filter();
    for (const home of this.homes) this.#unopened.add(home.select(filter));
    const changed = (await Promise.all(homes.map((home) => home.catchUp()))).flat();
    const opened = this.#unopened.isEmpty ? [] : await this.#unopened.openSome();
    // Only once a pinned session is read are its times known, and with them its subagents.
    if (opened.length > 0 && this.#unopened.isEmpty && filter.pinned !== undefined)
      for (const home of this.homes) home.checkAll();
    if (changed.length + opened.length > 0)
      log('read', { host: this.#host.name, sessions: [...changed, ...opened].map(({ transcript }) => transcript.id) });

    const readPaths = new Set(changed.map(({ transcript }) => transcript.file.path));
    const hasOtherFiles = fileChanges.some((changes) => changes.some(({ path }) => !readPaths.has(path)));
    const isStillWorking = (follower: Follower): boolean =>
      this.#builders.some((builder) => builder.isStillWorking(follower));
    const isOnlyAppends = changed.length > 0 && opened.length === 0 && !hasOtherFiles && !this.#hasHookNews;
    return { changed, isRoutine: isOnlyAppends && changed.every(isStillWorking) };
  }

  /** For a session whose process is seen at work, what a record must match to change that. */
  urgentRecordsOf(follower: Follower): RegExp | undefined {
    const builder = this.#builders.find(
      (each) => (each.workingState(follower)?.presence.holder ?? 'unknown') !== 'unknown',
    );
    return builder?.home.adapter.urgentRecords;
  }

  /** Looks at the side files, processes and panes of the homes in which something has changed. */
  async observe(): Promise<void> {
    const due = this.homes.filter(({ observer }) => observer.isDue);
    this.#hasHookNews = false;
    await Promise.all(due.map((home) => this.#observe(home)));
    log('observed', { host: this.#host.name, homes: due.map(({ path }) => path) });
  }

  /** For a single look: reads every wanted session. Observing may name more, such as an old one that is open. */
  async readAll(): Promise<void> {
    do {
      await this.read();
      if (this.#unopened.isEmpty) await this.observe();
    } while (this.isBehind);
  }

  /** `sessions` is the same list until one of them changes. */
  build(mayWait: BuildContext['mayWait'] = () => false): { sessions: readonly SessionState[]; homes: HomeState[] } {
    const { timeouts, ignoreFolder, now, stalledAfter = DEFAULT_STALLED_AFTER_MS } = this.#options;
    const { doubtAfter = DEFAULT_TIMEOUTS.doubtAfter, doneAfter = DEFAULT_TIMEOUTS.doneAfter } = timeouts ?? {};
    const { clockOffset } = this.#machine;
    const [host, projects] = [this.#host.name, this.#projects];
    const context = {
      ...this.#filter(),
      host,
      now: now() + clockOffset,
      clockOffset,
      timeouts: { doubtAfter, doneAfter },
      projects,
      ignoreFolder,
      mayWait,
    };
    if (this.#builders.filter((builder) => builder.build(context)).length > 0 || this.#isConcernDue()) {
      const all = ([] as SessionState[]).concat(...this.#builders.map(({ shown }) => [...shown.values()]));
      this.#sessions = this.#concerns.apply(withoutDuplicates(all), now(), stalledAfter);
    }
    const homes = this.homes.map((home, at): HomeState => {
      const { adapter, path, store } = home;
      const [folder, transcripts] = [home.roots[0] ?? path, store.transcripts.size];
      const exists = this.files.roots.get(folder) === true;
      const older = transcripts - (this.#builders[at]?.shownTranscripts ?? 0);
      const warning = home.warning(this.files.list.unreadable);
      return { vendor: adapter.vendor, home: path, folder, exists, transcripts, older, warning };
    });
    return { sessions: this.#sessions, homes };
  }

  locate(key: string): { home: AgentHome; follower: Follower } | undefined {
    return this.#builders.map((builder) => builder.locate(key)).find(Boolean);
  }

  /** A watch that must poll looks most at these: a session that has been open and silent for days may write at any time. */
  filesInUse(): string[] {
    return [...this.homes.flatMap((home) => home.openTranscripts()), ...this.#sideFiles.pathsInUse()];
  }

  close(): void {
    for (const home of this.homes) home.close();
    this.#cache?.prune(this.#options.now());
  }

  async #updateStore(home: AgentHome): Promise<void> {
    if (!(await home.updateStore())) return;
    // A transcript that is archived or compressed is seen to go before it is seen to arrive.
    await this.files.walk(home.roots);
    await home.updateStore();
  }

  #tellHomes(root: string, changes: readonly FileChange[]): void {
    const isHooks = root === this.#hooksFolder;
    this.#hasHookNews ||= isHooks;
    for (const home of this.homes) {
      if (isHooks) for (const { path } of changes) home.observer.noteFile(path);
      else if (isBelow(home.path, root) || home.roots.includes(root))
        for (const change of changes) home.noteFile(change);
    }
  }

  async #observe(home: AgentHome): Promise<void> {
    const learnProjects = (): Promise<void> => this.#projects.learn(home.changedFolders());
    await home.excludeCopiedPrefixes();
    const [machine, files, hooksFolder] = [this.#machine, this.#sideFiles, this.#hooksFolder];
    const view = { machine, now: this.#hostNow(), files, inspector: this.inspector, hooksFolder };
    const hasFolders = home.roots.some((root) => this.files.roots.get(root));
    // Most folders are known before observing, so over a link the two share their round trips.
    await Promise.all([home.observer.observe(view, hasFolders), learnProjects()]);
    await learnProjects();
  }

  #hostNow(): number {
    return this.#options.now() + this.#machine.clockOffset;
  }

  #isConcernDue(): boolean {
    return this.#options.now() >= this.#concerns.nextChangeAt;
  }

  #filter(): SessionFilter {
    const { since, pinned, included } = this.#options;
    return { from: this.#hostNow() - since, pinned, included };
  }
}
