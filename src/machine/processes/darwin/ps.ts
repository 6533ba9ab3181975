import { basename } from 'node:path/posix';
import { isDeepStrictEqual } from 'node:util';
import type { Source } from '../../source/source.ts';
import { environment, type Process, type ProcessDetails, type ProcessTable } from '../system.ts';

/** Dates in English and UTC, and text beyond ASCII left as it is. One locale name that the Mac lacks would undo them all. */
export const IN_PLAIN_LOCALE = [
  'env',
  'LANG=C',
  'LC_ALL=',
  'LC_CTYPE=en_US.UTF-8',
  'TZ=UTC0',
  ...['COLLATE', 'MESSAGES', 'MONETARY', 'NUMERIC', 'TIME'].map((category) => `LC_${category}=C`),
];

const COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'tty', 'lstart', 'command'];
/** `  412   398   412 S+   ttys003  Fri Dec  4 09:05:31 2026     node cli.js` */
const ROW = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(\S+) +\w{3} (\w{3} +\d+ [\d:]{8} \d{4}) +(.+)$/gm;
const INTERPRETER = /^(node(js|\d+)?|bun|deno)$/;
const MAX_SPACES_IN_PATH = 6;

export function listCommand(uid: number): string[] {
  return ['ps', '-ww', '-x', '-U', String(uid), ...COLUMNS.flatMap((column) => ['-o', `${column}=`])];
}

/** A process that has not changed is the same object as `before`. Start times are whole seconds. */
export async function parseTable(
  output: string,
  uid: number,
  before: ProcessTable | undefined,
  source: Source,
): Promise<ProcessTable> {
  const rows = [...output.matchAll(ROW)].map(([, pid, parentPid, group, state = '', tty = '', start, command = '']) => {
    const process: Process = {
      pid: Number(pid),
      parentPid: Number(parentPid),
      argv: unescaped(command).trimEnd().split(' '),
      isArgvGuessed: true,
      startedAt: Date.parse(`${start} UTC`),
      tty: tty.startsWith('?') ? undefined : `/dev/${tty}`,
    };
    const known = before?.processes.get(process.pid);
    const joined = ({ argv, ...rest }: Process): unknown => [argv.join(' '), rest];
    const isSame = known && isDeepStrictEqual(joined(process), joined(known));
    return { process: isSame ? known : process, isSame, group, state };
  });
  const live = rows.filter(({ state }) => !state.startsWith('Z'));
  await rejoinPaths(
    live.flatMap(({ process, isSame }) => (isSame ? [] : process)),
    source,
  );
  // Each watcher of this machine has its own `ps`, whose group holds its other helpers.
  const groups = rows
    .filter(({ process }) => isDeepStrictEqual(process.argv, listCommand(uid)))
    .map(({ group }) => group);
  return {
    processes: new Map(live.map(({ process }) => [process.pid, process])),
    helpers: new Set(live.filter(({ group }) => groups.includes(group)).map(({ process }) => process.pid)),
  };
}

/** `ps` joins the arguments with spaces, so a program or script under `Application Support` comes back as two words. The disk tells. */
async function rejoinPaths(processes: readonly Process[], source: Source): Promise<void> {
  const rejoin = async (words: { argv: string[]; at: number }[]): Promise<void> => {
    const guesses = words.flatMap(({ argv, at }) => {
      const following = argv[at]?.startsWith('/') ? argv.slice(at + 1, at + 1 + MAX_SPACES_IN_PATH) : [];
      // The rest of a path is not one itself, nor an option.
      const end = following.findIndex((word) => /^[/-]/.test(word));
      const counts = following
        .slice(0, end < 0 ? undefined : end)
        .flatMap((word, index) => (word.includes('/') ? index + 2 : []));
      return counts.map((count) => ({ argv, at, count, path: argv.slice(at, at + count).join(' ') }));
    });
    const files = guesses.length > 0 ? await source.stat(guesses.map(({ path }) => path)) : [];
    const real = new Map(guesses.flatMap((guess, index) => (files[index] ? [[guess.argv, guess]] : [])));
    for (const { argv, at, count, path } of real.values()) argv.splice(at, count, path);
  };
  await rejoin(processes.map(({ argv }) => ({ argv, at: 0 })));
  const interpreted = processes.filter(({ argv }) => INTERPRETER.test(basename(argv[0] ?? '')));
  await rejoin(
    interpreted.map(({ argv }) => ({ argv, at: argv.findIndex((word, index) => index > 0 && !word.startsWith('-')) })),
  );
}

export function environmentCommand(pids: string): string[] {
  return ['ps', '-ww', '-E', '-o', 'pid=', '-o', 'command=', '-p', pids];
}

/**
 * The environment follows the arguments, with nothing but a space between any two. It is empty for Apple's own programs,
 * and for one that has renamed itself. A process that has gone gives `undefined`.
 */
export function parseEnvironment(output: string, { pid, argv }: Process): ProcessDetails['env'] | undefined {
  const line = output.match(new RegExp(`^ *${pid} +(.*)$`, 'm'))?.[1];
  if (line === undefined) return undefined;
  const [text, command] = [unescaped(line), `${argv.join(' ')} `];
  return environment(
    text.startsWith(command)
      ? text
          .slice(command.length)
          .trim()
          .split(/ (?=[A-Za-z_]\w*=)/)
      : [],
  );
}

/** `ps` prints a tab and a line break in octal, and leaves a backslash as it is. */
function unescaped(text: string): string {
  return text.replaceAll('\\011', '\t').replaceAll('\\012', '\n');
}
