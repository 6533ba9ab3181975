import { Unreachable } from '../source/source.ts';
import { findCopies } from './copies.ts';
import { homesOn } from './host-files.ts';
import type { NamedFile } from './named-file.ts';
import type { FleetOptions, HostSpec } from './options.ts';
import { outageAfter } from './outage.ts';
import { Projects } from './projects.ts';
import type { HostState } from './state.ts';
import { type Report, shareOut } from './survey/crew.ts';
import { type Digest, digest, surveyCheckpoints } from './survey/digest.ts';
import { filesAt, filesIn, listHome } from './survey/files.ts';

/** Enough reads under way to fill a slow link. */
const REMOTE_LANES = 8;

/** What the audit needs of one transcript. A subagent's is one of its own. */
export interface Surveyed {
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

export interface SurveyListener {
  /** Sessions come in no fixed order, and are not kept. */
  onSession(surveyed: Surveyed): void;
  /** A file that cannot be read, or a named one that is missing or no transcript. */
  onProblem(host: string, path: string, problem: string): void;
  onProgress?(doneBytes: number, totalBytes: number): void;
}

/** Folds each whole transcript once: those within `since`, or else the files and folders at `paths` (absolute) on each host. */
export function survey(
  options: FleetOptions,
  paths: readonly string[],
  listener: SurveyListener,
): Promise<HostState[]> {
  const bytes = { done: 0, total: 0 };
  const count = (done: number, total: number): void =>
    listener.onProgress?.((bytes.done += done), (bytes.total += total));
  return Promise.all(
    options.hosts.map(async (host): Promise<HostState> => {
      const state = { name: host.name, target: host.target, homes: [] };
      try {
        await surveyHost(host, options, paths, listener, count);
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

async function surveyHost(
  host: HostSpec,
  options: FleetOptions,
  paths: readonly string[],
  listener: SurveyListener,
  count: (done: number, total: number) => void,
): Promise<void> {
  const { source, name, target, workerScript: script } = host;
  const { adapters } = options;
  const machine = await source.connect();
  const isNamed = paths.length > 0;
  const from = isNamed ? -Infinity : options.now() + machine.clockOffset - options.since;
  const cacheFolder = isNamed ? undefined : options.cacheFolder;
  const homes = isNamed
    ? []
    : homesOn(host, machine, adapters).map(({ adapter, path }) => listHome(source, adapter, path));
  const inventory = { homes: await Promise.all(homes), from, readSize: machine.readSize };
  const onProblem = (path: string, problem: string): void => listener.onProblem(name, path, problem);
  const files = isNamed ? await filesAt(paths, source, adapters, onProblem) : filesIn(inventory, source, adapters);
  const bytes = files.reduce((sum, { transcript }) => sum + transcript.file.size, 0);
  const [checkpoints, projects] = [surveyCheckpoints(cacheFolder, target), new Projects(source, machine.home)];

  // These wait until all have been read, since any of them may prove to be a copy of another.
  const relatives: (NamedFile & { reading: Digest })[] = [];

  async function onReport([at, reading]: Report): Promise<void> {
    const file = files[at]!;
    count(file.transcript.file.size, 0);
    if (typeof reading === 'string' || reading.firstRecord === undefined) await tell(file, reading);
    else relatives.push({ ...file, reading });
  }

  async function tell({ vendor, transcript }: NamedFile, reading: Digest | string): Promise<void> {
    const { path, modifiedAt } = transcript.file;
    if (typeof reading === 'string') return onProblem(path, reading);
    const { session } = reading;
    const { cwd, id = transcript.id, parent = transcript.parent } = session.meta;
    const activeAt = session.lastEventAt ?? modifiedAt;
    if (activeAt < from || (cwd !== undefined && cwd === options.ignoreFolder)) return;
    await projects.learn([cwd]);
    const project = cwd === undefined ? '' : projects.nameOf(cwd);
    const [lastActivity, isSubagent] = [activeAt - machine.clockOffset, parent !== undefined];
    listener.onSession({ id, vendor, host: name, project, transcript: path, lastActivity, isSubagent, session });
  }

  count(0, bytes);
  const lanes = target === undefined ? 1 : REMOTE_LANES;
  await shareOut(
    { files: files.length, bytes, lanes, digestAt: (at) => digest(files[at]!, checkpoints), onReport },
    script === undefined || isNamed ? undefined : { script, inventory, cacheFolder },
  );
  const copies = await findCopies(relatives);
  await projects.learn(relatives.map(({ reading }) => reading.session.meta.cwd));
  for (const relative of relatives)
    await tell(
      relative,
      copies.has(relative) ? await digest(relative, checkpoints, { copied: copies.get(relative) }) : relative.reading,
    );
  checkpoints?.prune(options.now());
}
