import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { builtCli } from '../support/built.ts';
import { openTerminal } from '../support/terminal.ts';

/** For `expect.poll`: long enough for a loaded machine. */
export const SOON = { timeout: 30_000, interval: 50 };
export const eventually = (look: () => unknown) => expect.poll(look, SOON);

/** Text that does harm wherever it is taken for a format, a command or an escape sequence. */
export const hostile = (mark: string) =>
  `#{pane_id} #(touch ${mark}) #[bg=red] $(touch ${mark}) \`touch ${mark}\` "'; %Y \x1b]52;c;aGk=\x07\x1b\\\x1b[31m\x9c end;`;

/** An empty home with the built command to run in it. All that it starts ends with the test. */
export function createWorld() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'fw-')));
  const env = {
    HOME: home,
    PATH: `${home}/bin:${process.env.PATH}`,
    TMUX_TMPDIR: home,
    LANG: 'C.UTF-8',
    SHELL: '/bin/sh',
  };
  // A job of tmux's may still be writing here. Unlike `rmSync`, this looks inside again on each try.
  onTestFinished(() => rm(home, { recursive: true, force: true, maxRetries: 10 }));

  function write(path: string, content: string | Buffer, mode?: number) {
    const file = join(home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.part`, content, { mode });
    renameSync(`${file}.part`, file);
    return file;
  }
  const program = (name: string, script: string) => write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  program('fleetwatch', `exec '${process.execPath}' '${String(builtCli)}' "$@"`);

  function start(args: string[], more = {}) {
    const child = spawn(process.execPath, [builtCli, ...args], { env: { ...env, ...more }, cwd: home });
    const seen = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (seen.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (seen.stderr += text));
    const ended = once(child, 'close').then(([status]) => ({ status, ...seen }));
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await ended;
    });
    return { child, seen, ended, lines: () => seen.stdout.split('\n').slice(0, -1) };
  }
  const run = (args: string[], more = {}) => start(args, more).ended;

  function terminal(command: string[], more = {}) {
    const opened = openTerminal(command, { env: { ...env, ...more }, cwd: home });
    onTestFinished(async () => {
      opened.kill();
      await opened.exited;
    });
    return opened;
  }

  function idleProcess() {
    const child = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
    onTestFinished(() => void child.kill());
    return child.pid;
  }

  /** A Claude Code session, held by the process with this pid. */
  function agent(id: string, { pid = idleProcess(), cwd = `/work/${id}`, folder = '.claude', prompt = 'do it' } = {}) {
    const transcript = write(`${folder}/projects/-work/${id}.jsonl`, '');
    const startedAt = Date.now();
    let count = 0;
    function record(type: string, message: object, more = {}) {
      const common = { sessionId: id, cwd, uuid: `${id}-${++count}`, timestamp: new Date().toISOString() };
      appendFileSync(
        transcript,
        `${JSON.stringify({ type, ...common, message: { role: type, ...message }, ...more })}\n`,
      );
    }
    function report(status: string, more = {}) {
      const file = {
        pid,
        sessionId: id,
        cwd,
        startedAt,
        kind: 'interactive',
        status,
        statusUpdatedAt: Date.now(),
        ...more,
      };
      write(`${folder}/sessions/${pid}.json`, JSON.stringify(file));
    }
    const self = {
      transcript,
      prompt: (text: string) => (record('user', { content: text }), report('busy'), self),
      ask(command: string) {
        const call = { type: 'tool_use', id: `call-${count}`, name: 'Bash', input: { command } };
        record('assistant', { id: `m${count}`, content: [call], stop_reason: 'tool_use' });
        report('waiting', { waitingFor: 'permission prompt' });
        return self;
      },
      finish(text = 'Done.') {
        record('assistant', { id: `m${count}`, content: [{ type: 'text', text }], stop_reason: 'end_turn' });
        report('idle');
        return self;
      },
      fail(text: string) {
        const message = { id: `m${count}`, model: '<synthetic>', content: [{ type: 'text', text }] };
        record('assistant', message, { isApiErrorMessage: true, error: 'rate_limit' });
        report('idle');
        return self;
      },
      exit: () => rmSync(join(home, folder, `sessions/${pid}.json`)),
    };
    return self.prompt(prompt);
  }

  /** A private tmux server, with one session named `desk`. */
  function tmuxServer(name = 'own') {
    const socket = join(home, name);
    const tmux = (...args: string[]) =>
      execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args], { env, encoding: 'utf8' }).trimEnd();
    tmux('new-session', '-d', '-s', 'desk', '-x', '120', '-y', '30');
    onTestFinished(() => void tmux('kill-server'));
    const clients = (format: string) => tmux('list-clients', '-F', format);
    return {
      socket,
      tmux,
      /** The pane that each attached terminal shows. */
      shown: () => clients('#{pane_id}'),
      env: { TMUX: `${socket},1,0` },
      /** Makes a pane by this command, which echoes any key that it is sent, and puts an agent in it. */
      agentIn(id: string, ...command: string[]) {
        const [pane, pid] = tmux(
          ...command,
          '-d',
          '-P',
          '-F',
          '#{pane_id} #{pane_pid}',
          `echo pane of ${id}; exec cat`,
        ).split(' ');
        return Object.assign(agent(id, { pid: Number(pid) }), { pane });
      },
      async attach() {
        const client = terminal(['tmux', '-u', '-S', socket, 'attach', '-t', 'desk']);
        await expect.poll(() => clients('#{session_name}'), SOON).toBe('desk');
        return client;
      },
    };
  }

  const rows = async (args: string[] = [], more = {}) => JSON.parse((await run(['--json', ...args], more)).stdout);
  const configure = (toml: string | Buffer) => write('.config/fleetwatch/config.toml', toml);
  /** Stands in for ssh, so that no host is ever dialled. */
  const refuseSsh = () => program('ssh', 'echo "ssh: connect to host box port 22: Connection refused" >&2; exit 255');
  return { home, env, write, program, start, run, rows, terminal, agent, tmuxServer, configure, refuseSsh };
}
