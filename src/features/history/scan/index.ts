import { Unreachable } from '../../../machine/source/source.ts';
import { desktopHomesOn, type FleetOptions, homesOn, type HostSpec } from '../../../fleet/options.ts';
import { outageAfter } from '../../../fleet/host.ts';
import { Projects } from '../../../machine/projects.ts';
import type { HostState } from '../../../session/state.ts';
import type { Digest } from './digest.ts';
import { digestAll, type Digested } from './digest-all.ts';
import { filesAt, filesIn, listHome } from './files.ts';

/** What the audit needs of one transcript. A subagent's is one of its own. */
export interface ScannedSession {
  id: string;
  vendor: string;
  host: string;
  project: string;
  transcript: string;
  /** On our clock. */
  lastActivity: number;
  isSubagent: boolean;
  session: Digest['session'];
}

export interface ScanListener {
  /** Sessions come in no fixed order, and are not kept. */
  onSession(scanned: ScannedSession): void;
  /** A file that cannot be read, or a named one that is missing or no transcript. */
  onProblem(host: string, path: string, problem: string): void;
  onProgress?(doneBytes: number, totalBytes: number): void;
}

/** Folds each whole transcript once: those within `since`, or else the files and folders at `paths` (absolute) on each host. */
export function scan(options: FleetOptions, paths: readonly string[], listener: ScanListener): Promise<HostState[]> {
  const bytes = { done: 0, total: 0 };
  const addProgress = (done: number, total: number): void =>
    listener.onProgress?.((bytes.done += done), (bytes.total += total));
  return Promise.all(
    options.hosts.map(async (host): Promise<HostState> => {
      const state = { name: host.name, transport: host.transport?.description, homes: [] };
      try {
        await scanHost(host, options, paths, listener, addProgress);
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

async function scanHost(
  host: HostSpec,
  options: FleetOptions,
  paths: readonly string[],
  listener: ScanListener,
  addProgress: (done: number, total: number) => void,
): Promise<void> {
  const { source, name, transport } = host;
  const { adapters } = options;
  const machine = await source.connect();
  const isNamed = paths.length > 0;
  const now = options.now() + machine.clockOffset;
  const from = isNamed ? -Infinity : now - options.since;
  const homes = isNamed
    ? []
    : [...homesOn(host, machine, adapters), ...(await desktopHomesOn(host, machine, adapters))].map(
        ({ adapter, path }) => listHome(source, adapter, path),
      );
  const inventory = { homes: await Promise.all(homes), from, readSize: machine.readSize };
  const onProblem = (path: string, problem: string): void => listener.onProblem(name, path, problem);
  const files = await (isNamed
    ? filesAt(paths, source, adapters, onProblem)
    : filesIn(inventory, source, adapters, onProblem));
  const projects = new Projects(source, machine.home);

  async function onDigested(batch: readonly Digested[]): Promise<void> {
    await projects.learn(batch.map(([, digest]) => (typeof digest === 'string' ? undefined : digest.session.meta.cwd)));
    for (const digested of batch) reportSession(digested);
  }

  function reportSession([{ vendor, transcript }, digest]: Digested): void {
    const { path, modifiedAt } = transcript.file;
    if (typeof digest === 'string') return onProblem(path, digest);
    const { session } = digest;
    const { cwd, id = transcript.id, parent = transcript.parent } = session.meta;
    const activeAt = session.lastEventAt ?? modifiedAt;
    if (activeAt < from || (cwd !== undefined && cwd === options.ignoreFolder)) return;
    const project = cwd === undefined ? '' : projects.nameOf(cwd);
    const [lastActivity, isSubagent] = [activeAt - machine.clockOffset, parent !== undefined];
    listener.onSession({ id, vendor, host: name, project, transcript: path, lastActivity, isSubagent, session });
  }

  const digestOptions = { cacheFolder: isNamed ? undefined : options.cacheFolder, transportId: transport?.id, now };
  await digestAll(
    files,
    { inventory, digestOptions, script: isNamed ? undefined : host.workerScript },
    { onDigested, addProgress },
  );
}
