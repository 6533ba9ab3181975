import type { MemorySource } from '../source/memory.ts';
import type { CommandResult } from '../source/source.ts';
import { MS_PER_TICK } from './linux/stat.ts';
import type { Pane } from '../terminals/terminal.ts';
import type { Process, ProcessTableId } from './system.ts';

/** What runs on a made-up or recorded Linux machine. */
export interface SimulatedHost extends ProcessTableId {
  /** The machine's clock. */
  now: number;
  /** Absent where processes cannot be seen. */
  processes?: readonly SimulatedProcess[];
  /** The pid that holds each file's lock, by path. The files must exist. */
  locks?: Readonly<Record<string, number>>;
  /** Absent where tmux is not installed. */
  panes?: readonly SimulatedPane[];
}

/** Its parent is 1, its user the machine's, and its environment the machine's with `env` added, unless it says. */
export interface SimulatedProcess extends Omit<Process, 'parentPid'> {
  parentPid?: number;
  uid?: number;
  cwd?: string;
  env?: Readonly<Record<string, string | undefined>>;
  openFiles?: readonly string[];
  zombie?: boolean;
}

export interface SimulatedPane extends Partial<Pane> {
  id: string;
  tty: string;
  text?: string;
}

/** Makes a `MemorySource` show this world, in place of any earlier one, as `/proc` files and tmux's answers. */
export async function simulate(source: MemorySource, world: SimulatedHost): Promise<void> {
  const { now, processes, locks = {}, panes, machineId = '', pidNamespace } = world;
  const files = await source.stat(Object.keys(locks));
  const held = files.flatMap((file) => (file ? [{ ...file, pid: locks[file.path] }] : []));
  source.remove('/proc');
  showPanes(source, panes);
  if (!processes) return;

  const recorded = processes.find(({ startTicks }) => startTicks !== undefined);
  const boot = recorded ? recorded.startedAt - Number(recorded.startTicks) * MS_PER_TICK : 0;
  source.write('/proc/stat', `btime ${Math.floor(boot / 1000)}\n`);
  source.write('/proc/uptime', `${((now - boot) / 1000).toFixed(2)} 0.00\n`);
  source.write(
    '/proc/locks',
    held.map(({ pid, inode }, index) => `${index + 1}: FLOCK  ADVISORY  WRITE ${pid} 08:01:${inode} 0 EOF\n`).join(''),
  );
  source.write('/etc/machine-id', machineId);
  if (pidNamespace) source.symlink('/proc/self/ns/pid', pidNamespace);
  source.write('/proc/1/status', 'Uid:\t0\n');
  for (const process of processes) {
    const locked = held.filter(({ pid }) => pid === process.pid).map(({ path }) => path);
    const startTicks = process.startTicks ?? String(Math.round((process.startedAt - boot) / MS_PER_TICK));
    showProcess(source, { ...process, startTicks, openFiles: [...new Set([...(process.openFiles ?? []), ...locked])] });
  }
}

function showProcess(source: MemorySource, process: SimulatedProcess): void {
  const { pid, parentPid = 1, uid = source.machine.uid, argv, tty, startTicks, cwd, openFiles = [], zombie } = process;
  const folder = `/proc/${pid}`;
  const minor = Number(tty?.split('/').at(-1));
  const device = tty === undefined ? 0 : (136 << 8) | (minor & 0xff) | ((minor & ~0xff) << 12);
  const fields = [zombie ? 'Z' : 'S', parentPid, pid, pid, device, ...Array<number>(14).fill(0), startTicks, 0];
  source.write(`${folder}/stat`, `${pid} (simulated) ${fields.join(' ')}\n`);
  source.write(`${folder}/status`, `Uid:\t${uid}\n${zombie ? '' : 'VmSize:\t1 kB\n'}`);
  if (zombie || uid !== source.machine.uid) return;

  const env = Object.entries({ ...source.machine.env, ...process.env }).filter(([, value]) => value !== undefined);
  source.write(`${folder}/exe`, '');
  source.write(`${folder}/cmdline`, argv.map((word) => `${word}\0`).join(''));
  source.write(`${folder}/environ`, env.map(([name, value]) => `${name}=${value}\0`).join(''));
  source.symlink(`${folder}/cwd`, cwd ?? source.machine.home);
  source.makeFolder(`${folder}/fd`);
  for (const [index, path] of openFiles.entries()) source.symlink(`${folder}/fd/${index + 3}`, path);
}

function showPanes(source: MemorySource, panes: readonly SimulatedPane[] | undefined): void {
  const { env, uid } = source.machine;
  const usual = `${env.TMUX_TMPDIR ?? '/tmp'}/tmux-${uid}/default`;
  for (const { socket = usual } of panes ?? []) source.write(socket, '');
  source.answer = (command) => {
    if (!panes || command[0] !== 'tmux') return undefined;
    const server = panes.filter(({ socket = usual }) => socket === command[command.indexOf('-S') + 1]);
    return answerAsTmux(command, server);
  };
}

function answerAsTmux(command: readonly string[], panes: readonly SimulatedPane[]): CommandResult {
  const last = command.at(-1) ?? '';
  if (last === '-V') return { status: 0, stdout: 'tmux 3.5\n' };
  if (command.includes('list-panes') && panes.length > 0)
    return { status: 0, stdout: panes.map((pane) => `${expand(last, pane)}\n`).join('') };
  const pane = command.includes('capture-pane') ? panes.find(({ id }) => id === last) : undefined;
  return pane ? { status: 0, stdout: pane.text ?? '' } : { status: 1, stdout: '' };
}

function expand(format: string, pane: SimulatedPane): string {
  const [, session, window, index] = (pane.address ?? `main:${pane.id.slice(1)}.0`).match(/^(.*):(\d+)\.(\d+)$/) ?? [];
  const values: Record<string, string | undefined> = {
    ...pane.options,
    pane_dead: '0',
    pane_id: pane.id,
    pane_index: index,
    pane_title: pane.title,
    pane_tty: pane.tty,
    session_name: session,
    window_index: window,
    window_name: pane.windowName,
  };
  return format.replace(/#\{([^}]+)\}/g, (_, name: string) => values[name] ?? '');
}
