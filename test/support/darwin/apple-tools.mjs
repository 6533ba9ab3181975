// Apple's `ps` and `lsof`, as their sources (adv_cmds, lsof-76) say they behave, over a given list of processes.
// Each has a pid, parentPid, argv, startedAt, and perhaps a tty, cwd, env, zombie and openFiles of { path, inode }.
import { basename } from 'node:path';

/** The kernel hides the environment of the programs that come with macOS. */
const APPLES_OWN = /^-?(sh|bash|dash|zsh|sleep|curl|ssh|cat|env|tail|script|vim?|perl|make|sudo|login)$/;

/** `Fri Dec  4 09:05:31 2026`: whole seconds. */
export function longStart(ms) {
  const [weekday, day, month, year, time] = new Date(ms).toUTCString().replace(',', '').split(' ');
  return `${weekday} ${month} ${String(Number(day)).padStart(2)} ${time} ${year}`;
}

const valueOf = (args, option) => (args.includes(option) ? args[args.indexOf(option) + 1] : undefined);
const chosen = (args, processes) => {
  const pids = valueOf(args, '-p')?.split(',').map(Number);
  return processes.filter(({ pid }) => pids?.includes(pid) ?? true);
};

export function ps(args, processes) {
  const command = ({ argv, env = {}, zombie }) => {
    const showsEnv = args.includes('-E') && !APPLES_OWN.test(basename(argv[0] ?? ''));
    const variables = showsEnv ? Object.entries(env).map(([name, value]) => `${name}=${value}`) : [];
    return zombie ? '<defunct>' : [...argv, ...variables].join(' ').replaceAll('\t', '\\011').replaceAll('\n', '\\012');
  };
  const columns = {
    pid: ({ pid }) => String(pid).padStart(5),
    ppid: ({ parentPid = 1 }) => String(parentPid).padStart(5),
    pgid: ({ pid, group = pid }) => String(group).padStart(5),
    stat: ({ zombie }) => (zombie ? 'Z   ' : 'S   '),
    tty: ({ tty }) => (tty?.replace('/dev/', '') ?? '??').padEnd(8),
    lstart: ({ startedAt }) => longStart(startedAt).padEnd(28),
    command,
  };
  const wanted = args.flatMap((arg, at) => (args[at - 1] === '-o' ? columns[arg.replace('=', '')] : []));
  const lines = chosen(args, processes).map((process) => `${wanted.map((column) => column(process)).join(' ')}\n`);
  return { status: lines.length > 0 ? 0 : 1, stdout: lines.join('') };
}

export function lsof(args, processes) {
  if (!args.includes('-p')) throw new Error('a whole-user lsof walks every process');
  const lines = chosen(args, processes).flatMap(({ pid, cwd, openFiles = [] }) => [
    `p${pid}`,
    ...(cwd && !args.includes('-X') ? ['fcwd', `n${cwd}`] : []),
    ...(valueOf(args, '-d') === 'cwd'
      ? []
      : openFiles.flatMap(({ path, inode }, at) => [`f${at + 3}`, `i${inode}`, `n${path}`])),
  ]);
  return { status: lines.length > 0 ? 0 : 1, stdout: lines.map((line) => `${line}\n`).join('') };
}

/** For `MemorySource.answer`: what a Mac says to a command, or `undefined` if it is none of these. */
export function answerAsMac(command, processes) {
  if (command[0] === 'kill')
    return { status: processes.some(({ pid }) => pid === Number(command[2])) ? 0 : 1, stdout: '' };
  const [program = '', ...args] = command.slice(command.findIndex((word) => word !== 'env' && !word.includes('=')));
  return { ps, lsof }[basename(program)]?.(args, processes);
}
