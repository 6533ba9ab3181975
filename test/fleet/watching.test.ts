// What a long-running watcher must see as soon as a fresh run does.
import { expect, onTestFinished, test, vi } from 'vitest';
import { adapters } from '../../src/adapters/index.ts';
import { watchFleet } from '../../src/fleet/open.ts';
import { simulate } from '../../src/machine/processes/simulate.ts';
import { Projects } from '../../src/machine/projects.ts';
import { MemorySource } from '../../src/machine/source/memory.ts';
import { loadMoment, replayStates, sourceAt } from '../support/replay.ts';

const HOUR = 3_600_000;

async function watching(moment, options = {}) {
  const source = await sourceAt(moment);
  const hosts = [{ name: 'local', source }];
  const fleet = watchFleet({ hosts, adapters, since: HOUR, now: () => moment.now, ...options });
  onTestFinished(() => fleet.close());
  await fleet.settled();
  const states = () => fleet.state().sessions.map(({ verdict }) => verdict.state);
  return { source, states, shows: (wanted) => vi.waitFor(() => expect(states()).toEqual(wanted), 20_000) };
}

test('a process that changes its folder is found there', async () => {
  const moment = loadMoment('gemini/bash-permission/pending');
  const early = { ...moment, processes: moment.processes.map((process) => ({ ...process, cwd: '/home/dev' })) };
  const { source, states, shows } = await watching(early, { refreshEvery: 20 });
  expect(states()).toContain('done');
  await simulate(source, moment);
  await shows(['waiting']);
});

test('a wait that is known by its silence shows with no poll', async () => {
  const moment = loadMoment('codex/edge-saved-rules/prompted');
  const [{ session }] = await replayStates('codex/edge-saved-rules/prompted');
  moment.now = session.turn.activeAt + 900;
  const { states, shows } = await watching(moment, { refreshEvery: HOUR });
  expect(states()).toEqual(['active']);
  moment.now += 200;
  await shows(['waiting']);
});

test.for([
  ['claude/bash-permission/finished', 2238, 1584],
  ['codex/command-approval/finished', 2313, 1380],
  ['grok/bash-permission/finished', 1755, 1552],
  ['copilot/approval-given/finished', 3440, 1742],
  ['gemini/bash-permission/finished', NaN, NaN],
])('at %s the call waited %d ms and ran %d', async ([name, waited, ran]) => {
  const [{ session }] = await replayStates(name);
  const { at, call } = session.timeline.find(({ kind }) => kind === 'shell');
  expect([call.startedAt - at, call.endedAt - call.startedAt]).toEqual([waited, ran]);
});

async function projectOf(source, cwd, { branch, memory } = {}) {
  const projects = new Projects(source, '/home/dev', memory);
  await projects.learn([{ cwd, branch }]);
  return projects.nameOf(cwd);
}

test.for([
  ['/home/dev/src/coupons', 'feature/coupons', 'shop'],
  ['/home/dev/src/shop-tax', undefined, 'shop'],
  ['/home/dev/src/trees/one', 'tax', 'shop'],
  ['/home/dev/src/shop.worktrees/any', undefined, 'shop'],
  ['/home/dev/src/shop-api', 'main', 'shop-api'],
  ['/home/dev/src/both', 'fix', 'both'],
])('the removed folder %s, on branch %s, is of project %s', async ([cwd, branch, project]) => {
  const source = new MemorySource({ home: '/home/dev' });
  for (const ref of ['main', 'feature/coupons', 'tax', 'fix'])
    source.write(`/home/dev/src/shop/.git/refs/heads/${ref}`, '');
  source.write('/home/dev/src/blog/.git/refs/heads/fix', '');
  expect(await projectOf(source, cwd, { branch })).toBe(project);
});

test('a folder that becomes a repository is found to be one while a session works in it', async () => {
  const source = new MemorySource({ home: '/home/dev' });
  const [projects, cwd] = [new Projects(source, '/home/dev'), '/home/dev/shop/api'];
  await projects.learn([{ cwd }]);
  source.write('/home/dev/shop/.git/HEAD', '');
  const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 6000);
  await projects.learn([{ cwd, isInUse: true }]).finally(() => later.mockRestore());
  expect(projects.nameOf(cwd)).toBe('shop');
});

test('a worktree that was seen before keeps its project, wherever it lay', async () => {
  const [source, kept] = [new MemorySource({ home: '/home/dev' }), new Map()];
  const memory = { read: (key) => kept.get(key), write: (key, text) => kept.set(key, text) };
  source.write('/tmp/a/.git', 'gitdir: /home/dev/shop/.git/worktrees/a\n');
  await projectOf(source, '/tmp/a', { memory });
  source.remove('/tmp/a');
  expect(await projectOf(source, '/tmp/a', { memory })).toBe('shop');
});
