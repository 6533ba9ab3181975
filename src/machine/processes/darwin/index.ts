import type { CommandResult, Machine, Source } from '../../source/source.ts';
import type { OperatingSystem, Process, ProcessDetails, ProcessTable } from '../system.ts';
import { Lsof, type OpenFile } from './lsof.ts';
import { environmentCommand, IN_PLAIN_LOCALE, listCommand, parseEnvironment, parseTable } from './ps.ts';

/** One `ps` costs up to a tenth of a second. While nothing is expected to start, and no agent has ended, it runs this seldom. */
const QUIET_LISTING_MS = 5000;
/** Just after it starts, an agent opens its files and may change its folder, with no other sign. So at this age they are asked for again. */
const STARTING_MS = 8000;

/** What one `lsof` of descriptors found, and the circumstances in which it was asked. */
interface Descriptors {
  circumstances: string;
  /** `undefined` until it has answered. */
  files?: OpenFile[];
  asked: Promise<void>;
  /** When to ask again though the circumstances are the same. The old answer stands until the new one comes. */
  staleAt: number;
}

/** Asks `ps` and `lsof`, as seldom as it can. `now` is the host's clock. */
export function darwin(source: Source, { uid }: Machine, now: () => number): OperatingSystem {
  const lsof = new Lsof(source);
  /** `undefined` for a process that had gone. */
  const environments = new WeakMap<Process, ProcessDetails['env'] | undefined>();
  /** What `lsof` said last, which stands while it is asked again. */
  const folders = new WeakMap<Process, string>();
  const askedForFolder = new WeakSet<Process>();
  /** By the first process that was asked about, which tells one vendor's question from another's. */
  const descriptors = { locks: new WeakMap<Process, Descriptors>(), files: new WeakMap<Process, Descriptors>() };
  /** Those whose folder was asked for while they could still change it. */
  const starting = new Set<Process>();
  let latest: ProcessTable | undefined;
  let listedAt = -Infinity;
  /** A `ps` of environments timed out, so what was made of it must not be kept. */
  let hasMissedDetails = false;

  const isStarting = ({ startedAt }: Process): boolean => now() - startedAt < STARTING_MS;

  async function ps(command: readonly string[]): Promise<string | undefined> {
    const [{ status, stdout }] = (await source.run([[...IN_PLAIN_LOCALE, ...command]])) as [CommandResult];
    // It exits with 1 when a pid that was asked about is missing, and still prints the rest.
    return status <= 1 ? stdout : undefined;
  }

  async function askEnvironments(processes: readonly Process[]): Promise<void> {
    const unasked = processes.filter((process) => !environments.has(process));
    const listing = unasked.length > 0 ? await ps(environmentCommand(pidList(unasked))) : '';
    if (listing === undefined) hasMissedDetails = true;
    else for (const process of unasked) environments.set(process, parseEnvironment(listing, process));
  }

  async function askFolders(processes: readonly Process[]): Promise<void> {
    const unasked = processes.filter((process) => !askedForFolder.has(process));
    if (unasked.length === 0) return;
    for (const process of unasked) {
      askedForFolder.add(process);
      if (isStarting(process)) starting.add(process);
    }
    await lsof.ask(['-a', '-d', 'cwd', '-p', pidList(unasked)], (files) => {
      for (const process of unasked) {
        if (files) folders.set(process, files.find(({ pid }) => pid === process.pid)?.path ?? '');
        else askedForFolder.delete(process);
      }
    });
  }

  async function openIn(
    kind: 'locks' | 'files',
    processes: readonly Process[],
    sign: string,
  ): Promise<OpenFile[] | undefined> {
    const [first] = processes;
    if (!first) return [];
    const circumstances = `${pidList(processes)} ${sign}`;
    let known = descriptors[kind].get(first);
    if (known?.circumstances !== circumstances || now() >= known.staleAt) {
      const fresh: Descriptors = (known = {
        circumstances,
        files: known?.circumstances === circumstances ? known.files : undefined,
        staleAt: Math.min(...processes.filter(isStarting).map(({ startedAt }) => startedAt + STARTING_MS)),
        // Apple's `-X` reads descriptors only, and skips the walk over every memory region.
        asked: lsof.ask(['-X', '-p', pidList(processes)], (files) => {
          if (files) fresh.files = files.filter(({ fd }) => /^\d/.test(fd));
          else fresh.staleAt = now() + QUIET_LISTING_MS;
        }),
      });
      descriptors[kind].set(first, fresh);
    }
    await known.asked;
    return known.files;
  }

  return {
    async table(watched, scope, isChangeExpected) {
      if (scope !== 'all' && !isChangeExpected && Math.abs(now() - listedAt) < QUIET_LISTING_MS) {
        const alive = await source.areAlive([...watched].map(({ pid }) => pid));
        if (!alive.includes(false)) return latest;
      }
      listedAt = now();
      const output = await ps(listCommand(uid));
      // Under load `ps` can time out, and every session is in doubt until the next, so that comes at once.
      if (!output && latest) listedAt = -Infinity;
      return (latest = output ? await parseTable(output, uid, latest, source) : undefined);
    },

    async details(processes) {
      if (processes.length === 0) return [];
      await Promise.all([askEnvironments(processes), askFolders(processes)]);
      return processes.map((process) => {
        const [env, cwd] = [environments.get(process), folders.get(process)];
        if (!environments.has(process)) return { env: {}, cwd, isCwdGuessed: true };
        // The shell that started it usually says where.
        return env && (cwd === undefined ? { env, cwd: env.PWD, isCwdGuessed: true } : { env, cwd: cwd || undefined });
      });
    },

    async openFiles(processes, sign) {
      const files = await openIn('files', processes, sign);
      return processes.map(({ pid }) => files?.flatMap((file) => (file.pid === pid && file.path ? file.path : [])));
    },

    // macOS does not say who holds a lock, but a lock file is open only in its holder.
    async lockHolders(files, { suspects, sign }) {
      const locks = files.map(({ inode, modifiedAt }) => `${inode}@${modifiedAt}`).sort();
      const open = await openIn('locks', suspects, `${sign} ${locks.join()}`);
      const holders = open && files.map(({ inode }) => open.find((file) => file.inode === inode)?.pid);
      // A kill leaves a lock file behind, and an agent that is starting may take it over without changing it.
      const known = suspects[0] && descriptors.locks.get(suspects[0]);
      if (known && holders?.includes(undefined) && suspects.some(isStarting)) known.staleAt = now();
      return holders;
    },

    processTableId: async () => ({}),
    hasLateAnswers() {
      const started = [...starting].filter((process) => !isStarting(process) && starting.delete(process));
      const stale = started.filter(
        (process) => latest?.processes.get(process.pid) === process && askedForFolder.delete(process),
      );
      const hasNews = lsof.takeNews() || hasMissedDetails || stale.length > 0;
      hasMissedDetails = false;
      return hasNews;
    },
  };
}

function pidList(processes: readonly Process[]): string {
  return processes.map(({ pid }) => pid).join(',');
}
