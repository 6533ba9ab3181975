// Runs inside the box: gives one scenario a home, tmux panes, mock servers and moments of truth.
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { judge } from './judge.mjs';
import { capture } from './snapshot/capture.mjs';
import { pack } from './snapshot/pack.mjs';

const job = JSON.parse(process.argv[2]);
const HOME = '/home/dev';
const AGENTS = '/home/agents';
const ENV = {
  HOME,
  USER: 'dev',
  SHELL: '/bin/bash',
  LANG: 'C.UTF-8',
  TERM: 'xterm-256color',
  TMPDIR: '/home/tmp',
  TMUX_TMPDIR: '/home/tmp',
  PATH: [join(AGENTS, 'node_modules/.bin'), dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'].join(':'),
};
const tmux = (...args) => execFileSync('tmux', args, { cwd: HOME, env: ENV, encoding: 'utf8' });
const shell = (command, timeout = 60_000) =>
  promisify(execFile)('bash', ['-c', command], { env: ENV, timeout, maxBuffer: 2 ** 28 });
const kept = new Set(['.local/state/fleetwatch/hooks']);
const moments = [];

function write(path, text) {
  mkdirSync(dirname(join(HOME, path)), { recursive: true });
  writeFileSync(join(HOME, path), text);
}

/** Opens a tmux window that runs `argv` from a shell, as a person would. */
function open(argv, { cwd, env = {} }) {
  mkdirSync(cwd, { recursive: true });
  const settings = Object.entries(env).flatMap(([name, value]) => ['-e', `${name}=${value}`]);
  const command = ['bash', '-c', 'set -m; "$@"; echo "[exited $?]"; exec bash --norc', 'bash', ...argv];
  const id = tmux(
    'new-session',
    '-dP',
    '-F',
    '#{pane_id}',
    '-x',
    '140',
    '-y',
    '45',
    '-c',
    cwd,
    ...settings,
    ...command,
  ).trim();
  const pane = {
    id,
    screen: () => tmux('capture-pane', '-pJ', '-t', id),
    press: (...keys) => void tmux('send-keys', '-t', id, ...keys),
    async say(text) {
      pane.press('-l', '--', text);
      await sleep(400);
      pane.press('Enter');
    },
    /** Waits until the agent's own screen shows `pattern`: the evidence for a truth. */
    async sees(pattern, seconds = 60) {
      for (const end = Date.now() + seconds * 1000; !pattern.test(pane.screen()); await sleep(100))
        if (Date.now() > end) throw new Error(`never saw ${pattern} on:\n${pane.screen()}`);
    },
  };
  return pane;
}

/** Serves `answer(request, body, response)` on loopback and returns its URL. */
async function serve(answer) {
  const server = createServer(async (request, response) => answer(request, await buffer(request), response));
  await new Promise((ready) => server.listen(0, '127.0.0.1', ready));
  return `http://127.0.0.1:${server.address().port}`;
}

/** `codex/plain-turn` is saved as `codex/plain-turn.json`, and `codex-odd/two` as `codex/odd-two.json`. */
function saveSnapshot() {
  const path = join(job.record, `${job.name.replace('/', '-').replace('-', '/')}.json`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, pack({ env: ENV, moments }, readFileSync(job.path, 'utf8')));
}

/** Declares the whole fleet's true rows now, then records the moment and judges the probe on it. */
async function moment(name, truths) {
  await sleep(Number(job.settle) * 1000);
  if (job.record)
    moments.push({
      name,
      truths,
      ...capture(
        [...kept].map((path) => join(HOME, path)),
        ENV,
      ),
    });
  if (!job.probe) return console.log(`played ${job.name} ${name}`);
  const faults = await shell(job.probe)
    .then(({ stdout }) => judge(JSON.parse(stdout), truths, job['state-only']))
    .catch((error) => [`probe failed: ${error.message.replaceAll('\n', ' ').slice(0, 300)}`]);
  console.log(faults.length === 0 ? `right ${job.name} ${name}` : `WRONG ${job.name} ${name}: ${faults.join('; ')}`);
}

const stage = {
  home: HOME,
  agents: AGENTS,
  write,
  open,
  serve,
  shell,
  sleep,
  moment,
  /** Names home-relative files or folders that `--record` keeps. */
  keep: (...paths) => paths.forEach((path) => kept.add(path)),
  /** Runs `--before`; an agent's launcher calls it after writing that agent's settings. */
  async prepare() {
    if (job.before) await shell(job.before);
  },
};

try {
  mkdirSync(HOME, { recursive: true });
  mkdirSync(ENV.TMPDIR);
  await (await import(job.path)).default[job.key](stage);
  if (job.record) saveSnapshot();
  process.exit(0);
} catch (error) {
  console.log(`BROKEN ${job.name}: ${error.stack}`);
  process.exit(1);
}
