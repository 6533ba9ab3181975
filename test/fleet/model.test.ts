// Whatever is done to a watched home, the watcher comes to equal a fresh read, and so does a read from the cache.
// For more seeds: MODEL_SEEDS=1-200 npx vitest run test/fleet/model.test.ts (not as root, whom no lock keeps out).
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, test, vi } from 'vitest';
import { claude } from '../../src/adapters/claude/index.ts';
import { loadFleet, watchFleet } from '../../src/fleet/open.ts';
import { localSource } from '../../src/machine/source/local.ts';
import { remoteSource } from '../../src/machine/source/remote/index.ts';
import { sshTransport } from '../../src/machine/transports/ssh.ts';
import { toRows } from '../../src/session/row.ts';
import { filler, plainAgent } from '../support/plain-agent.ts';
import { jsonLines } from '../support/fleet.ts';
import { shellHost } from '../support/sshd.mjs';

const [FIRST_SEED, LAST_SEED] = (process.env.MODEL_SEEDS ?? '1-3').split('-').map(Number);
const SEEDS = Array.from({ length: LAST_SEED - FIRST_SEED + 1 }, (_, at) => FIRST_SEED + at);
const ROUNDS = 3;

/** The homes whose notifications are being lost. */
const deaf = vi.hoisted(() => new Set<string>());
vi.mock('node:fs', async (original) => {
  const real = await original<typeof import('node:fs')>();
  const watch = (path, ...rest) => {
    const listener = rest.pop();
    return real.watch(
      path,
      ...rest,
      (...event) => [...deaf].some((home) => path.startsWith(home)) || listener(...event),
    );
  };
  return { ...real, watch };
});

const titled = async ({ id }, { home, files }) => ({
  facts: { title: await files.text(`${home}/sessions/one/${id}.txt`) },
});
const noProcesses = plainAgent().observe;
const adapters = [plainAgent({ sideFacts: titled }), { ...claude, observe: noProcesses }];

const PATHS = [
  ...['one/a.jsonl', 'one/b.jsonl', 'one/a.txt', 'one/deep/c.jsonl', 'two/a.jsonl', 'two/d.json'].map(
    (path) => `.plain/sessions/${path}`,
  ),
  '.plain/archive/b.jsonl',
  ...['-one/x.jsonl', '-one/y.jsonl', '-two/x.jsonl', '-one/x/subagents/agent-z.jsonl'].map(
    (path) => `.claude/projects/${path}`,
  ),
];

/** New content for a path. Its words are all one length, so that many changes keep the file's size. */
function content(path, number, clock) {
  const [text, at] = [`w${String(number).padStart(4, '0')}`, clock()];
  if (path.endsWith('.txt')) return text;
  if (path.includes('/.claude/')) {
    const stamp = (step) => ({ uuid: `${at}-${step}`, timestamp: new Date(at), cwd: '/shop' });
    const reply = {
      id: `m${at}`,
      content: [{ type: 'text', text }],
      stop_reason: 'end_turn',
      usage: { input_tokens: 1 },
    };
    return jsonLines([
      { ...stamp(0), type: 'user', message: { content: text } },
      { ...stamp(1), type: 'assistant', message: reply },
    ]);
  }
  const extras = [
    [{ kind: 'meta', parent: 'a' }],
    [{ kind: 'meta', parent: 'b' }],
    [{ kind: 'turn', phase: 'completed', at }],
    filler(3),
    filler(140),
  ];
  const base = number % 7 === 0 && !fs.existsSync(path) ? [{ kind: 'base', name: 'b', bytes: 100, own: true }] : [];
  const events = [
    ...base,
    { kind: 'prompt', text, at },
    { kind: 'usage', tokens: { input: 1 } },
    ...(extras[number % 8] ?? []),
  ];
  return path.endsWith('.json') ? JSON.stringify({ events }) : jsonLines(events);
}

const ready = (path) => (fs.mkdirSync(dirname(path), { recursive: true }), path);
const OPERATIONS = {
  append: ({ path, text }) => fs.appendFileSync(ready(path), text),
  'append again': ({ path, text }) => fs.appendFileSync(ready(path), text),
  'append half a line': ({ path, text }) => fs.appendFileSync(ready(path), text.slice(0, 30)),
  cut: ({ path, number }) => fs.truncateSync(path, number % (fs.statSync(path).size + 1)),
  rewrite: ({ path, text }) => fs.writeFileSync(ready(path), text),
  'edit in place, and append'({ path, text }) {
    fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replaceAll(/w\d(\d{3})/g, 'v0$1'), { flag: 'r+' });
    fs.appendFileSync(path, path.endsWith('.jsonl') ? '\n'.repeat(text.length % 3) : '');
  },
  replace: ({ path, text }) => (fs.writeFileSync(ready(`${path}.new`), text), fs.renameSync(`${path}.new`, path)),
  move: ({ path, other }) => fs.renameSync(path, ready(other)),
  copy: ({ path, other }) => fs.copyFileSync(path, ready(other)),
  remove: ({ path }) => fs.rmSync(path),
  'move its folder': ({ path, other }) => fs.renameSync(dirname(path), `${dirname(other)}-moved`),
  'remove and remake its folder': ({ path, text }) => (
    fs.rmSync(dirname(path), { recursive: true }),
    fs.writeFileSync(ready(path), text)
  ),
  lock: ({ path }) => fs.chmodSync(path, 0),
  'lock its folder': ({ path }) => fs.chmodSync(dirname(path), 0),
  unlock: ({ home }) => unlock(home),
  'lose notifications': ({ home }) => deaf.add(home),
  'hear notifications': ({ home }) => deaf.delete(home),
};

function unlock(folder) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    fs.chmodSync(join(folder, entry.name), 0o700);
    if (entry.isDirectory()) unlock(join(folder, entry.name));
  }
}

const step = fc.record({
  name: fc.constantFrom(...Object.keys(OPERATIONS)),
  paths: fc.tuple(fc.constantFrom(...PATHS), fc.constantFrom(...PATHS)),
  number: fc.nat(9999),
  pause: fc.constantFrom(0, 0, 0, 30, 200),
});

const MACHINES = {
  'on this machine': (home) => ({
    open: () => ({ source: localSource({ HOME: home, PATH: process.env.PATH }) }),
    stop() {},
  }),
  'through a noisy shell'(home) {
    const { env, stop } = shellHost({ home, login: '(while echo A new version is out; do sleep 0.3; done) &' });
    const transport = sshTransport('devbox');
    return { open: () => ({ transport, source: remoteSource(transport, { env, now: Date.now }) }), stop };
  },
};

describe.for(Object.keys(MACHINES))('%s', (where) => {
  test.concurrent.for(SEEDS)('seed %i', { timeout: 300_000 }, async (seed, { expect, onTestFinished }) => {
    const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'fleetwatch-model-')));
    const [home, cacheFolder] = [join(top, 'home'), join(top, 'cache')];
    let time = Date.now() - 60_000;
    const textFor = (path, number) => content(path, number, () => ++time);
    for (const [at, path] of PATHS.entries())
      if ((seed + at) % 4) fs.writeFileSync(ready(join(home, path)), textFor(join(home, path), seed * 13 + at));

    const machine = MACHINES[where](home);
    const options = (more) => ({
      hosts: [{ name: 'host', ...machine.open() }],
      adapters,
      since: Infinity,
      now: Date.now,
      ...more,
    });
    const rowsOf = (fleet) => toRows(fleet.state().sessions);
    const readOnce = (more) => loadFleet(options(more)).then((fleet) => (fleet.close(), rowsOf(fleet)));
    const watcher = watchFleet(options({ cacheFolder }));
    onTestFinished(() => {
      watcher.close();
      machine.stop();
      deaf.delete(home);
      unlock(top);
      fs.rmSync(top, { recursive: true });
    });
    await watcher.settled();

    for (const steps of fc.sample(fc.array(step, { minLength: 6, maxLength: 14 }), {
      seed,
      numRuns: ROUNDS,
      unbiased: true,
    })) {
      for (const { name, paths, number, pause } of steps) {
        const [path, other] = paths.map((relative) => join(home, relative));
        try {
          OPERATIONS[name]({ home, path, other, number, text: textFor(path, number) });
        } catch (error) {
          // The file is not there, or is locked.
          if (!error.syscall) throw error;
        }
        if (pause) await sleep(pause);
      }
      const story = steps.map(({ name, paths }) => `${name}: ${paths.join(' ')}`).join('\n');
      const fresh = await readOnce();
      expect(await readOnce({ cacheFolder }), `from the cache, after\n${story}\n`).toEqual(fresh);
      await expect
        .poll(() => rowsOf(watcher), { timeout: 40_000, interval: 250, message: `after\n${story}\n` })
        .toEqual(fresh);
    }
  });
});
