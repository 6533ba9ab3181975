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
let launchedAt = 0;
const modelRequests = [];
let modelMayReply = Promise.resolve();
const scenario = (await loadScenarios(job.path)).scenarios[job.key];
// A scenario's `env` holds settings for fleetwatch. The watcher must have them from its start.
for (const env of [ENV, PROBE_ENV]) Object.assign(env, scenario.env);

mkdirSync(HOME, { recursive: true });
mkdirSync(ENV.TMPDIR);
const probes = await Promise.all(job.probe ? job.as.split(',').map(startProbe) : []);

/** fleetwatch on one platform: the command for a fresh run, and the watcher. */
async function startProbe(platform) {
  const command = platform === 'darwin' ? await asDarwin(job.probe) : job.probe;
  return { platform, command, watcher: job['fresh-only'] ? undefined : await startWatcher(command, PROBE_ENV) };
}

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

async function watchedRows({ platform, watcher }, truths) {
  const end = platform === 'darwin' ? launchedAt + MAC_LISTING_MS : 0;
  const countOpen = (rows) => rows.filter(({ state }) => state !== 'done').length;
  for (let rows; ; await sleep(200))
    if (countOpen((rows = await watcher.rows())) >= countOpen(truths) || Date.now() >= end) return rows;
}

const LOOKS = {
  watched: watchedRows,
  fresh: async ({ command }) => JSON.parse((await shell(command)).stdout),
};

/** Tells a watcher that was late, as on a busy machine, from one that stays wrong. Both fail. */
async function lateness({ watcher }, truths) {
  for (const since = Date.now(); Date.now() - since < MAC_LISTING_MS; await sleep(100))
    if (judge(await watcher.rows(), truths, job['state-only']).length === 0)
      return ` right ${Date.now() - since} ms later`;
  return '';
}

/** What is wrong with a probe's rows, marked with the platform and the way of looking; nothing if they are right. */
async function faultsOf(probe, way, truths) {
  if (way === 'watched' && !probe.watcher) return '';
  const marked = (text) => ` [${probe.platform} ${way}] ${text}`;
  try {
    const rows = await LOOKS[way](probe, truths);
    const faults = judge(rows, truths, job['state-only']);
    if (faults.length === 0) return '';
    if (probe.platform === 'darwin' && judgeCertain(rows, truths).length === 0) return marked(ONLY_MAYBE);
    const evidence = rows.map((row) => row.evidence).join(' ');
    return marked(`${faults.join('; ')} (${evidence})${way === 'watched' ? await lateness(probe, truths) : ''}`);
  } catch (error) {
    return marked(`probe failed: ${error.message.replaceAll('\n', ' ').slice(0, 300)}`);
  }
}

/** Declares the whole fleet's true rows now, then records the moment and judges the probes on it. */
async function moment(name, truths) {
  await catchUp?.(truths);
  await sleep(Number(job.settle) * 1000);
  // The watchers come first, so that they gain no time from the recording or the fresh runs.
  const watched = probes.map((probe) => faultsOf(probe, 'watched', truths));
  if (job.record) {
    await Promise.all(watched);
    const roots = [...kept].map((path) => join(HOME, path));
    const watcherPids = probes.map(({ watcher }) => watcher?.pid);
    moments.push({ name, truths, ...capture(roots, ENV, watcherPids) });
  }
  if (probes.length === 0) return console.log(`played ${job.name} ${name}`);
  const fresh = probes.map((probe, at) => watched[at].then(() => faultsOf(probe, 'fresh', truths)));
  const faults = (await Promise.all([...fresh, ...watched])).filter(Boolean);
  const verdict = faults.every((fault) => fault.endsWith(ONLY_MAYBE)) ? 'maybe' : 'WRONG';
  console.log(faults.length > 0 ? `${verdict} ${job.name} ${name}:${faults.join('')}` : `right ${job.name} ${name}`);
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
  open(argv, options) {
    launchedAt = Date.now();
    return openPane(ENV, argv, options);
  },
  serve,
  shell,
  sleep,
  moment,
  check,
  env: PROBE_ENV,
  /** The command that the first probe runs, as words. */
  fleetwatch: probes[0]?.command.replace(/ --json$/, '').split(' '),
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
