import { isDeepStrictEqual } from 'node:util';
import { environment, type ProcessTable, type Process, type ProcessDetails } from '../system.ts';

const COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'tty', 'lstart', 'command'];
/** `  412   398   412 S+   ttys003  Fri Dec  4 09:05:31 2026     node cli.js` */
const ROW = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(\S+) +\w{3} (\w{3} +\d+ [\d:]{8} \d{4}) +(.+)$/gm;

export function listCommand(uid: number): string[] {
  return ['ps', '-ww', '-x', '-U', String(uid), ...COLUMNS.flatMap((column) => ['-o', `${column}=`])];
}

/** `ps` joins the arguments with spaces, so one that held a space comes back as two. Its times are whole seconds. */
export function parseTable(output: string, uid: number, before: ProcessTable | undefined): ProcessTable {
  const rows = [...output.matchAll(ROW)].map(([, pid, parentPid, group, state = '', tty = '', start, command = '']) => {
    const process: Process = {
      pid: Number(pid),
      parentPid: Number(parentPid),
      argv: unescaped(command).trimEnd().split(' '),
      startedAt: Date.parse(`${start} UTC`),
      tty: tty.startsWith('?') ? undefined : `/dev/${tty}`,
    };
    const known = before?.processes.get(process.pid);
    return { process: known && isDeepStrictEqual(process, known) ? known : process, group, state };
  });
  // Each watcher of this machine has its own `ps`, whose group holds its other helpers.
  const groups = rows
    .filter(({ process }) => isDeepStrictEqual(process.argv, listCommand(uid)))
    .map(({ group }) => group);
  const live = rows.filter(({ state }) => !state.startsWith('Z'));
  return {
    processes: new Map(live.map(({ process }) => [process.pid, process])),
    helpers: new Set(live.filter(({ group }) => groups.includes(group)).map(({ process }) => process.pid)),
  };
}

export function environmentCommand(pids: string): string[] {
  return ['ps', '-ww', '-E', '-o', 'pid=', '-o', 'command=', '-p', pids];
}

/** The environment follows the arguments, with nothing but a space between any two. */
export function parseEnvironment(output: string, { pid, argv }: Process): ProcessDetails['env'] | undefined {
  const line = unescaped(output.match(new RegExp(`^ *${pid} +(.*)$`, 'm'))?.[1] ?? '');
  const command = `${argv.join(' ')} `;
  const variables = line.slice(command.length).trim();
  return line.startsWith(command) ? environment(variables.split(/ (?=[A-Za-z_]\w*=)/)) : undefined;
}

/** `ps` prints a tab and a line break in octal, and leaves a backslash as it is. */
function unescaped(text: string): string {
  return text.replaceAll('\\011', '\t').replaceAll('\\012', '\n');
}
