import type { CommandResult, Machine, Source } from '../../source/source.ts';
import type { OperatingSystem, ProcessTable, Process } from '../system.ts';
import { lsofCommand, parseOpenFiles } from './lsof.ts';
import { environmentCommand, listCommand, parseEnvironment, parseTable } from './ps.ts';

/** Dates in English and UTC, and paths beyond ASCII left as they are. */
const PLAIN_OUTPUT = ['env', 'LC_ALL=', 'LC_TIME=C', 'LC_CTYPE=en_US.UTF-8', 'TZ=UTC0'];

/** Asks `ps` and `lsof`. */
export function darwin(source: Source, { uid }: Machine): OperatingSystem {
  let latest: ProcessTable | undefined;

  async function run(command: readonly string[]): Promise<string | undefined> {
    const [{ status, stdout }] = (await source.run([[...PLAIN_OUTPUT, ...command]])) as [CommandResult];
    // Both exit with 1 when something that was asked about is missing, and still print the rest.
    return status <= 1 ? stdout : undefined;
  }

  return {
    async table() {
      const output = await run(listCommand(uid));
      return (latest = output ? parseTable(output, uid, latest) : undefined);
    },

    async details(processes) {
      if (processes.length === 0) return [];
      const pids = pidList(processes);
      const [listing = '', folders = ''] = await Promise.all([
        run(environmentCommand(pids)),
        run(lsofCommand('-a', '-d', 'cwd', '-p', pids)),
      ]);
      const cwds = new Map(parseOpenFiles(folders).map(({ pid, path }) => [pid, path]));
      return processes.map((process) => {
        const cwd = cwds.get(process.pid);
        // A program that has renamed itself may show no environment.
        const env = parseEnvironment(listing, process) ?? (cwd === undefined ? undefined : {});
        return env && { cwd, env };
      });
    },

    async openFiles(processes) {
      const files = parseOpenFiles((await run(lsofCommand('-p', pidList(processes)))) ?? '');
      return processes.map(({ pid }) => {
        const own = files.filter((file) => file.pid === pid);
        return own.length > 0 ? own.flatMap(({ fd, path }) => (path && /^\d/.test(fd) ? [path] : [])) : undefined;
      });
    },

    // macOS does not say who holds a lock, but a lock file is open only in its holder.
    async lockHolders(files) {
      const output = await run(lsofCommand('-a', '-u', String(uid), '--', ...files.map(({ path }) => path)));
      const open = output === undefined ? undefined : parseOpenFiles(output);
      return open && files.map(({ inode }) => open.find((file) => file.inode === inode)?.pid);
    },

    processTableId: async () => ({}),
  };
}

function pidList(processes: readonly Process[]): string {
  return processes.map(({ pid }) => pid).join(',');
}
