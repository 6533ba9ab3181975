import type { OpenTranscript } from '../../../adapters/named-file.ts';
import { type Machine, Unreachable } from '../../../machine/source/source.ts';
import { desktopHomesOn, type FleetOptions, homesOn, type HostSpec } from '../../../fleet/options.ts';
import { outageAfter } from '../../../fleet/host.ts';
import { Projects } from '../../../machine/projects.ts';
import { timeCorrection } from '../../../session/plausible-times.ts';
import type { HostState } from '../../../session/state.ts';
import type { Digest } from './digest.ts';
import { digestAll, type Digested } from './digest-all.ts';
import { filesAt, filesIn, type Inventory, listHome, sharedFiles } from './files.ts';
import type { JobResults, ScanJob } from './jobs.ts';
import type { PoolControl } from './worker-pool.ts';

type JobKind = ScanJob['kind'];

/** One transcript, with what a job made of it. A subagent's is one of its own. */
export interface ScannedSession<Kind extends JobKind = JobKind> extends Pick<
  Digest<JobResults[Kind]>,
  'session' | 'result'
> {
  id: string;
  /** Its store's name for it, which may be only the start of `id`. */
  storeId: string;
  /** The id of the session that spawned this subagent. */
  parent: string | undefined;
  vendor: string;
  host: string;
  project: string;
  transcript: string;
  /** On our clock. */
  lastActivity: number;
  clockOffset: number;
  /** For the times in `result`, which are as recorded: one that cannot be true gives way to the file's last write. */
  correctTime: (time: number) => number;
}

export interface ScanListener<Kind extends JobKind = JobKind> extends PoolControl {
  /** Sessions come in no fixed order, and are not kept. */
  onSession(scanned: ScannedSession<Kind>): void;
  /** A file that cannot be read in full, or a named one that is missing or no transcript. */
  onProblem(host: string, path: string, problem: string): void;
  onProgress?(doneBytes: number, totalBytes: number): void;
}

/** Does a job on each whole transcript: those within `since`, or else the files and folders at `paths` (absolute) on each host. */
export function scan<Job extends ScanJob>(
  options: FleetOptions,
  job: Job,
  listener: ScanListener<Job['kind']>,
  paths: readonly string[] = [],
): Promise<HostState[]> {
  const bytes = { done: 0, total: 0 };
  const addProgress = (done: number, total: number): void =>
    listener.onProgress?.((bytes.done += done), (bytes.total += total));
  const isAnyShared = paths.length === 0 && options.hosts.some(({ transport }) => transport?.mayShareFiles);
  const withoutShared = sharedFiles();
  return Promise.all(
    options.hosts.map(async (host): Promise<HostState> => {
      const state = { name: host.name, transport: host.transport?.description, homes: [] };
      try {
        listener.signal?.throwIfAborted();
        listener.signal?.addEventListener('abort', () => host.source.close());
        const listing = listHost(host, options, paths, listener);
        const mayShare = isAnyShared && (!host.transport || host.transport.mayShareFiles);
        const listed = await (mayShare ? withoutShared(listing) : listing);
        await scanHost(host, options, { ...listed, job, isNamed: paths.length > 0 }, listener, addProgress);
        return { ...state, link: 'up' };
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
        return { ...state, link: 'down', outage: outageAfter(error, undefined, options.now()) };
      } finally {
        host.source.close();
      }
    }),
  );
}

interface HostListing {
  machine: Machine;
  /** On the host's clock. */
  now: number;
  inventory: Inventory;
  files: OpenTranscript[];
}

async function listHost(
  host: HostSpec,
  options: FleetOptions,
  paths: readonly string[],
  listener: ScanListener,
): Promise<HostListing> {
  const { source, name, transport } = host;
  const { adapters } = options;
  const machine = await source.connect();
  const isNamed = paths.length > 0;
  const now = options.now() + machine.clockOffset;
  const from = isNamed ? -Infinity : now - options.since;
  const onProblem = (path: string, problem: string): void => listener.onProblem(name, path, problem);
  const homes = isNamed
    ? []
    : [...homesOn(host, machine, adapters), ...(await desktopHomesOn(host, machine, adapters))].map((home) =>
        listHome(source, home, onProblem),
      );
  const inventory = {
    homes: await Promise.all(homes),
    from,
    readSize: machine.readSize,
    isRemote: transport !== undefined,
  };
  const files = await (isNamed
    ? filesAt(paths, source, adapters, onProblem)
    : filesIn(inventory, source, adapters, onProblem));
  // Someone is watching the results come in, and wants the newest first.
  if (listener.inBackground) files.sort((a, b) => b.transcript.file.modifiedAt - a.transcript.file.modifiedAt);
  return { machine, now, inventory, files };
}

async function scanHost(
  host: HostSpec,
  options: FleetOptions,
  { job, isNamed, machine, now, inventory, files }: HostListing & { job: ScanJob; isNamed: boolean },
  listener: ScanListener,
  addProgress: (done: number, total: number) => void,
): Promise<void> {
  const { source, name, transport } = host;
  const projects = new Projects(source, machine.home);

  async function onDigested(batch: readonly Digested[]): Promise<void> {
    const folders = batch.flatMap(([, digest]) => (typeof digest === 'object' && digest.session.meta.cwd) || []);
    await projects.learn(folders.map((cwd) => ({ cwd })));
    for (const digested of batch) reportSession(digested);
  }

  function reportSession([{ vendor, transcript }, digest]: Digested): void {
    const { path, modifiedAt } = transcript.file;
    if (typeof digest === 'string') return listener.onProblem(name, path, digest);
    if (!digest) return;
    const { session } = digest;
    const { cwd, id = transcript.id, parent = transcript.parent } = session.meta;
    const notInFuture = timeCorrection(now, transcript.file, now);
    const correctTime = (time: number): number => Math.max(0, notInFuture(time));
    const activeAt = correctTime(session.lastEventAt ?? modifiedAt);
    if (activeAt < inventory.from || (cwd !== undefined && cwd === options.ignoreFolder)) return;
    const project = cwd === undefined ? '' : projects.nameOf(cwd);
    const { clockOffset } = machine;
    const result = digest.result as JobResults[JobKind];
    listener.onSession({
      id,
      storeId: transcript.id,
      parent,
      vendor,
      host: name,
      project,
      transcript: path,
      lastActivity: activeAt - clockOffset,
      clockOffset,
      correctTime,
      session,
      result,
    });
  }

  const digestOptions = {
    job,
    cacheFolder: isNamed ? undefined : options.cacheFolder,
    transportId: transport?.id,
    now,
  };
  await digestAll(
    files,
    { inventory, digestOptions, script: isNamed ? undefined : host.workerScript },
    { onDigested, addProgress, signal: listener.signal, inBackground: listener.inBackground },
  );
}
