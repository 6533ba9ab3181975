// Runs inside the box: gives one scenario a home, tmux panes, mock servers and moments of truth.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, promisify } from 'node:util';
import { asDarwin } from './as-darwin.mjs';
import { loadScenarios } from './catalog.mjs';
import { judge, judgeCertain } from './judge.mjs';
import { openPane } from './pane.mjs';
import { capture } from './snapshot/capture.mjs';
import { pack } from './snapshot/pack.mjs';
import { startWatcher } from './watcher.mjs';

const job = JSON.parse(process.argv[2]);
const HOME = '/home/dev';
const AGENTS = '/home/agents';
const NODE = dirname(process.execPath);
const PROGRAMS = job.programFolders.map((folder) => join(AGENTS, folder));
const ENV = {
  HOME,
  USER: 'dev',
  SHELL: '/bin/bash',
  LANG: 'C.UTF-8',
  TERM: 'xterm-256color',
  TMPDIR: '/home/tmp',
  TMUX_TMPDIR: '/home/tmp',
  PATH: [...PROGRAMS, NODE, '/usr/local/bin', '/usr/bin', '/bin'].join(':'),
};
/** The probe runs on the rig's own Node, whichever one the agent needs. */
const PROBE_ENV = { ...ENV, PATH: `${NODE}:${ENV.PATH}` };

const shell = (command, timeout = 60_000) =>
  promisify(execFile)('bash', ['-c', command], { env: PROBE_ENV, timeout, maxBuffer: 2 ** 28 });
const kept = new Set(['.local/state/fleetwatch/hooks']);
const moments = [];
let catchUp;
const modelRequests = [];
let modelMayReply = Promise.resolve();
const scenario = (await loadScenarios(job.path)).scenarios[job.key];
// A scenario's `env` holds settings for fleetwatch. The watcher must have them from its start.
for (const env of [ENV, PROBE_ENV]) Object.assign(env, scenario.env);

mkdirSync(HOME, { recursive: true });
mkdirSync(ENV.TMPDIR);
if (job.as && job.probe) job.probe = await asDarwin(job.probe);
const watcher = job.probe && !job['fresh-only'] ? await startWatcher(job.probe, PROBE_ENV) : undefined;

function write(path, text) {
  mkdirSync(dirname(join(HOME, path)), { recursive: true });
  writeFileSync(join(HOME, path), text);
}

/** Serves `answer(request, body, response)` on loopback and returns its URL. */
async function serve(answer) {
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    modelRequests.push({ headers: request.headers, body: body.toString() });
    await modelMayReply;
    answer(request, body, response);
  });
  await new Promise((ready) => server.listen(0, '127.0.0.1', ready));
  return `http://127.0.0.1:${server.address().port}`;
}

/** `codex/plain-turn` is saved as `codex/plain-turn.json`, and `codex-odd/two` as `codex/odd-two.json`. */
function saveSnapshot() {
  const path = join(job.record, `${job.name.replace('/', '-').replace('-', '/')}.json`);
  const source = [job.path, ...['stories.mjs', 'concerns.mjs'].map((name) => join(import.meta.dirname, name))].map(
    (file) => readFileSync(file, 'utf8'),
  );
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, pack({ env: ENV, moments }, source.join('\n')));
}

const ONLY_MAYBE = 'only maybe';
/** On a Mac `ps` may run only once in five seconds, so an agent that writes nothing as it starts can be that late. */
const MAC_LISTING_MS = 6000;

async function watchedRows(truths) {
  const end = Date.now() + (job.as ? MAC_LISTING_MS : 0);
  for (let rows; ; await sleep(200))
    if ((rows = await watcher.rows()).length >= truths.length || Date.now() >= end) return rows;
}

/** What is wrong with the rows that `look` gives, marked with the way of looking; nothing if they are right. */
async function faultsOf(way, look, truths) {
  let faults;
  try {
    const rows = await look();
    faults = judge(rows, truths, job['state-only']);
    if (job.as && faults.length > 0 && judgeCertain(rows, truths).length === 0) faults = [ONLY_MAYBE];
  } catch (error) {
    faults = [`probe failed: ${error.message.replaceAll('\n', ' ').slice(0, 300)}`];
  }
  return faults.length === 0 ? '' : ` [${way}] ${faults.join('; ')}`;
}

/** Declares the whole fleet's true rows now, then records the moment and judges the probe on it. */
async function moment(name, truths) {
  await catchUp?.(truths);
  await sleep(Number(job.settle) * 1000);
  // The watcher comes first, so that it gains no time from the recording or the fresh run.
  const watched = watcher ? await faultsOf('watched', () => watchedRows(truths), truths) : '';
  const roots = [...kept].map((path) => join(HOME, path));
  if (job.record) moments.push({ name, truths, ...capture(roots, ENV, watcher?.pid) });
  if (!job.probe) return console.log(`played ${job.name} ${name}`);
  const fresh = await faultsOf('fresh', async () => JSON.parse((await shell(job.probe)).stdout), truths);
  const verdict = [fresh, watched].every((faults) => !faults || faults.endsWith(ONLY_MAYBE)) ? 'maybe' : 'WRONG';
  console.log(fresh || watched ? `${verdict} ${job.name} ${name}:${fresh}${watched}` : `right ${job.name} ${name}`);
}

/** Judges something other than a row, such as a command's exit status or a file that an agent wrote. */
function check(name, got, want) {
  const fault = `: [check] got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`;
  console.log(isDeepStrictEqual(got, want) ? `right ${job.name} ${name}` : `WRONG ${job.name} ${name}${fault}`);
}

const stage = {
  home: HOME,
  agents: AGENTS,
  write,
  open: (argv, options) => openPane(ENV, argv, options),
  serve,
  shell,
  sleep,
  moment,
  check,
  env: PROBE_ENV,
  /** The command that the probe runs, as words. */
  fleetwatch: job.probe?.replace(/ --json$/, '').split(' '),
  modelRequests,
  modelWasSent: (text) => modelRequests.some(({ body }) => body.includes(JSON.stringify(text).slice(1, -1))),
  /** Keeps the models from replying until the returned function is called. */
  holdModel() {
    let release;
    modelMayReply = new Promise((resolve) => (release = resolve));
    return release;
  },
  /** Names home-relative files or folders that `--record` keeps. */
  keep: (...paths) => paths.forEach((path) => kept.add(path)),
  /** Sets a function of a moment's truths that resolves once the agent's files have caught up with its screen. */
  beforeMoments: (wait) => void (catchUp = wait),
  /** Runs `--before`; a driver calls it after writing its agent's settings. */
  async prepare() {
    if (job.before) await shell(job.before);
  },
};

try {
  await scenario(stage);
  if (job.record && !/-(answer|race)\//.test(job.name)) saveSnapshot();
  process.exit(0);
} catch (error) {
  console.log(`BROKEN ${job.name}: ${error.stack}`);
  process.exit(1);
}
