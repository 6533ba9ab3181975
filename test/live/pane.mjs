// A tmux pane in which a program runs from a shell, as a person would start it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Runs its arguments as a job, writes the job's pid to the file `$0`, and leaves a prompt behind. */
const SHELL = `set -m; sh -c 'echo $$ >"$0"; exec "$@"' "$0" "$@"; echo "[exited $?]"; exec bash --norc`;
const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
let opened = 0;

/** Gives `argv` a terminal of its own and no ancestor in the pane, which still shows it and types into it. */
function outsideTmux(argv) {
  const command = `exec env -u TMUX -u TMUX_PANE ${argv.map(quote).join(' ')}`;
  return ['sh', '-c', 'setsid -f script -qefc "$0" /dev/null; exec sleep infinity', command];
}

export function openPane(boxEnv, argv, { cwd, env = {}, outside = false }) {
  const tmux = (...args) => execFileSync('tmux', args, { cwd: boxEnv.HOME, env: boxEnv, encoding: 'utf8' });
  mkdirSync(cwd, { recursive: true });
  const pidFile = join(boxEnv.TMPDIR, `job-${++opened}`);
  const job = ['bash', '-c', SHELL, pidFile, ...argv];
  const settings = Object.entries(env).flatMap(([name, value]) => ['-e', `${name}=${value}`]);
  const session = ['new-session', '-dP', '-F', '#{pane_id}', '-x', '140', '-y', '45', '-c', cwd, ...settings];
  const id = tmux(...session, ...(outside ? outsideTmux(job) : job)).trim();
  const pane = {
    id,
    /** The process that the shell started, which leads its job. Ask once it has drawn something. */
    pid: () => Number(readFileSync(pidFile, 'utf8')),
    screen: () => tmux('capture-pane', '-pJ', '-t', id),
    press: (...keys) => void tmux('send-keys', '-t', id, ...keys),
    async say(text) {
      pane.press('-l', '--', text);
      await sleep(400);
      pane.press('Enter');
    },
    /** Waits until the agent's own screen shows `pattern`: the evidence for a truth. */
    async sees(pattern, seconds = 60) {
      for (const end = Date.now() + seconds * 1000; !pattern.test(pane.screen()); await sleep(200))
        if (Date.now() > end) throw new Error(`never saw ${pattern} on:\n${pane.screen()}`);
    },
  };
  return pane;
}
