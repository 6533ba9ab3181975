import type { Session } from '../session/session.ts';
import { type Machine, Unreachable } from '../source/source.ts';
import { Unreadable } from '../transcript/faults.ts';
import { Catalog } from './catalog.ts';
import { Checkpoints } from './checkpoints.ts';
import { homesOn } from './host-files.ts';
import { type NamedFile, openNamedFile } from './named-file.ts';
import type { FleetOptions, HostSpec } from './options.ts';
import { outageAfter } from './outage.ts';
import { Projects } from './projects.ts';
import { isSameFile, readWhole } from './reading.ts';
import type { HostState } from './state.ts';

/** Enough reads under way to fill a slow link. */
const FILES_AT_ONCE = 8;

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
  session: Pick<Session, 'meta' | 'reads' | 'badLines' | 'warning'>;
}

export interface SurveyListener {
  /** Sessions come in no fixed order, and are not kept. */
  onSession(surveyed: Surveyed): void;
  /** A file that cannot be read, or a named one that is missing or no transcript. */
  onProblem(host: string, path: string, problem: string): void;
  onProgress?(doneBytes: number, totalBytes: number): void;
}

/** Folds each whole transcript once: those within `since`, or else the files and folders at `paths` (absolute) on each host. */
export async function survey(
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
  const machine = await host.source.connect();
  const from = paths.length > 0 ? -Infinity : options.now() + machine.clockOffset - options.since;
  const files = await (paths.length > 0
    ? namedFiles(host, options, paths, listener)
    : filesInHomes(host, machine, options, from));
  const checkpoints =
    options.cacheFolder === undefined || paths.length > 0
      ? undefined
      : new Checkpoints(options.cacheFolder, host.target ?? '');
  const projects = new Projects(host.source, machine.home);
  count(
    0,
    files.reduce((sum, { transcript }) => sum + transcript.file.size, 0),
  );

  async function surveyFile({ vendor, library, transcript }: NamedFile): Promise<void> {
    const { file } = transcript;
    const earlier = checkpoints?.load(file.path);
    const isCurrent = earlier && isSameFile(earlier.file, file);
    const reading = await readWhole(library, transcript, earlier);
    if (!isCurrent) checkpoints?.save(reading);
    const { session } = reading;
    const { cwd, id = transcript.id, parent = transcript.parent } = session.meta;
    const lastActivity = session.lastEventAt ?? file.modifiedAt;
    if (lastActivity < from || (cwd !== undefined && cwd === options.ignoreFolder)) return;
    await projects.learn([cwd]);
    const project = cwd === undefined ? '' : projects.nameOf(cwd);
    listener.onSession({
      id,
      vendor,
      host: host.name,
      project,
      transcript: file.path,
      lastActivity: lastActivity - machine.clockOffset,
      isSubagent: parent !== undefined,
      session,
    });
  }

  async function work(): Promise<void> {
    for (let next = files.pop(); next; next = files.pop()) {
      const { path, size } = next.transcript.file;
      await surveyFile(next).catch((error: unknown) => reportUnreadable(error, host, path, listener));
      count(size, 0);
    }
  }
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, work));
  checkpoints?.prune(options.now());
}

async function filesInHomes(
  host: HostSpec,
  machine: Machine,
  options: FleetOptions,
  from: number,
): Promise<NamedFile[]> {
  const { source } = host;
  const homes = homesOn(host, machine, options.adapters).map(async ({ adapter, path }) => {
    const catalog = new Catalog(adapter, path);
    const listings = await source.walk(adapter.folders.map((folder) => `${path}/${folder}`));
    for (const file of listings.flatMap((files = []) => files)) catalog.apply({ path: file.path, file });
    const library = { source, readSize: machine.readSize, reader: adapter, find: (name: string) => catalog.find(name) };
    const recent = [...catalog.sessions.values()].filter(({ file }) => file.modifiedAt >= from);
    return recent.map((transcript) => ({ vendor: adapter.vendor, library, transcript }));
  });
  return (await Promise.all(homes)).flat();
}

async function namedFiles(
  host: HostSpec,
  { adapters }: FleetOptions,
  paths: readonly string[],
  listener: SurveyListener,
): Promise<NamedFile[]> {
  const { source } = host;
  const [stats, listings] = await Promise.all([source.stat(paths), source.walk(paths)]);
  const found = new Map<string, NamedFile>();
  for (const [at, path] of paths.entries()) {
    const named = stats[at];
    const files = named ? [named] : listings[at]?.filter((file) => /\.jsonl?(\.zst)?$/i.test(file.path));
    if (!files) listener.onProblem(host.name, path, 'no such file or folder');
    for (const file of files ?? []) {
      const opened = await openNamedFile(source, file, adapters).catch((error: unknown) =>
        reportUnreadable(error, host, file.path, listener),
      );
      if (opened === undefined && named) listener.onProblem(host.name, path, 'not a transcript of any known agent');
      if (!opened) continue;
      // Of a session's copies, the one that would stand for it in its home. A loose file has only its path to go by.
      const key = opened.transcript.rank === undefined ? file.path : `${opened.vendor}:${opened.transcript.id}`;
      if ((opened.transcript.rank ?? '') >= (found.get(key)?.transcript.rank ?? '')) found.set(key, opened);
    }
  }
  return [...found.values()];
}

function reportUnreadable(error: unknown, host: HostSpec, path: string, listener: SurveyListener): null {
  if (!(error instanceof Unreadable)) throw error;
  listener.onProblem(host.name, path, error.message);
  return null;
}
