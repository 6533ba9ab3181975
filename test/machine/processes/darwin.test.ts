// Against a `ps` and an `lsof` written from Apple's sources. Nothing here was recorded on a Mac.
import { afterEach, expect, test, vi } from 'vitest';
import { createInspector } from '../../../src/machine/processes/index.ts';
import { MemorySource } from '../../../src/machine/source/memory.ts';
import { answerAsMac } from '../../support/darwin/apple-tools.mjs';

const STARTED = Date.UTC(2026, 11, 4, 9, 5, 31);
const LOCK = { path: '/tmp/a.lock', inode: '77', modifiedAt: 1 };

afterEach(() => void vi.useRealTimers());

async function mac(agentAsGiven = {}) {
  const source = new MemorySource({ platform: 'darwin', uid: 501 });
  const [clock, started] = [{ now: STARTED + 60_000 }, []];
  const processes = [
    { pid: 398, argv: ['/bin/zsh'], startedAt: STARTED, env: { SECRET: 'hidden' }, cwd: '/' },
    { pid: 413, parentPid: 412, argv: ['make'], startedAt: STARTED, zombie: true },
    {
      pid: 412,
      parentPid: 398,
      argv: ['node', '/opt/homebrew/bin/agent', '--resume'],
      startedAt: STARTED + 700,
      tty: '/dev/ttys003',
      cwd: '/Users/zoë/my shop',
      env: { PWD: '/Users/zoë/link', AGENT_HOME: '/Users/zoë/My Agents' },
      openFiles: [{ path: '/private/tmp/a.lock', inode: '77' }],
      ...agentAsGiven,
    },
  ];
  source.answer = (command) => {
    if (command[0] !== 'kill') started.push(command.find((word) => /^ps$|lsof$/.test(word)));
    return answerAsMac(command, processes);
  };
  source.write('/Users/me/Application Support/fnm/node', '');
  source.write('/Users/me/Application Support/fnm/agent', '');
  const inspector = createInspector(source, source.machine, [], () => clock.now);
  const [shell, agent, ...others] = await inspector.processes();
  const holders = (locks = [LOCK], sign = '') => inspector.lockHolders(locks, { suspects: [agent], sign });
  /** Polls for a minute, as a quiet watcher does, and gives the programs that it started. */
  async function startedInAMinute(scope = 'pids', meanwhile = async () => {}) {
    started.length = 0;
    for (let polls = 0; polls < 66; polls++, clock.now += 900) await inspector.refresh(scope).then(meanwhile);
    return started;
  }
  return { source, inspector, processes, clock, shell, agent, others, holders, startedInAMinute };
}

test('processes come from ps, without zombies, and with whole seconds', async () => {
  const { agent, others } = await mac({ argv: ['agent', 'make\n\ttest\\n'] });
  expect([agent, others]).toEqual([
    {
      pid: 412,
      parentPid: 398,
      argv: ['agent', 'make\n\ttest\\n'],
      isArgvGuessed: true,
      startedAt: STARTED,
      tty: '/dev/ttys003',
    },
    [],
  ]);
});

test('a program and a script whose paths hold a space are one word each', async () => {
  const argv = [
    '/Users/me/Application Support/fnm/node',
    '--no-warnings',
    '/Users/me/Application Support/fnm/agent',
    'src/a.ts',
  ];
  const { agent, inspector } = await mac({ argv });
  expect(agent.argv).toEqual(argv);
  expect(await inspector.refresh('all')).toBe(false);
});

test("a folder and a variable may hold spaces, and the environment of Apple's own programs is empty", async () => {
  const { inspector, shell, agent } = await mac();
  expect([...(await inspector.details([agent, shell])).values()]).toEqual([
    { cwd: '/Users/zoë/my shop', env: { PWD: '/Users/zoë/link', AGENT_HOME: '/Users/zoë/My Agents' } },
    { cwd: '/', env: {} },
  ]);
});

test('a lock is held by whoever has it open, under any path', async () => {
  const { inspector, agent, holders } = await mac();
  expect(await holders([LOCK, { path: '/tmp/b.lock', inode: '78' }])).toEqual(new Map([['/tmp/a.lock', 412]]));
  expect(await inspector.openFiles([agent])).toEqual(new Map([[412, ['/private/tmp/a.lock']]]));
});

test('while all is quiet, ps runs at most once in five seconds, yet a death is seen at the next poll', async () => {
  const { inspector, agent, processes, startedInAMinute } = await mac();
  await inspector.details([agent]);
  expect(await startedInAMinute()).toEqual(Array(10).fill('ps'));
  await inspector.refresh('all');
  processes.pop();
  expect(await inspector.refresh('pids')).toBe(true);
});

test('while a command may start, it is seen at the next poll', async () => {
  const { inspector, processes } = await mac();
  inspector.expectProcesses('a home', true);
  processes.push({ pid: 500, parentPid: 412, argv: ['make'], startedAt: STARTED });
  expect(await inspector.refresh('pids')).toBe(true);
});

test('however busy the agents are, lsof runs again only when a lock or the sign changes', async () => {
  const { holders, startedInAMinute } = await mac();
  const lsofCalls = async (ask) => (await startedInAMinute('all', ask)).filter((program) => program !== 'ps').length;
  expect(await lsofCalls(() => holders())).toBe(1);
  expect(await lsofCalls(() => holders())).toBe(0);
  expect(await lsofCalls(() => holders([{ ...LOCK, inode: '78' }]))).toBe(1);
  expect(await lsofCalls(() => holders([{ ...LOCK, inode: '78' }], 'another session'))).toBe(1);
});

test('a lock file that a kill left is asked about again while an agent starts, and no longer', async () => {
  const { inspector, processes, clock, holders, startedInAMinute } = await mac({ openFiles: [] });
  clock.now = STARTED + 1000;
  expect(await holders()).toEqual(new Map());
  processes.at(-1).openFiles.push(LOCK);
  await inspector.refresh('all');
  expect(await holders()).toEqual(new Map([['/tmp/a.lock', 412]]));

  processes.at(-1).openFiles.pop();
  await startedInAMinute('all', () => holders());
  expect(new Set(await startedInAMinute('all', () => holders()))).toEqual(new Set(['ps']));
});

test('a slow lsof is not waited for, and its answers count once they come', async () => {
  const { source, inspector, agent, holders } = await mac();
  const waiting = [];
  source.runSlow = (command) => new Promise((resolve) => waiting.push(() => resolve(source.answer(command))));
  expect((await inspector.details([agent])).get(412)).toMatchObject({ cwd: '/Users/zoë/link', isCwdGuessed: true });
  expect(await holders()).toBeUndefined();

  for (const answer of waiting) answer();
  expect(await inspector.refresh('pids')).toBe(true);
  expect((await inspector.details([agent])).get(412).cwd).toBe('/Users/zoë/my shop');
  expect(await holders()).toEqual(new Map([['/tmp/a.lock', 412]]));
});

test('what lsof said of an agent that was starting stands while it is asked again', async () => {
  const { source, inspector, agent, clock, holders } = await mac();
  clock.now = STARTED + 1000;
  await Promise.all([inspector.details([agent]), holders()]);
  const runSlow = vi.spyOn(source, 'runSlow').mockReturnValue(new Promise(() => {}));
  clock.now = STARTED + 10_000;
  await inspector.refresh('all');
  const [details, held] = await Promise.all([inspector.details([agent]), holders()]);
  expect(runSlow).toHaveBeenCalledTimes(2);
  expect([details.get(412).cwd, held]).toEqual(['/Users/zoë/my shop', new Map([['/tmp/a.lock', 412]])]);
});

test('an lsof that failed is tried again', async () => {
  const { source, inspector, agent } = await mac();
  vi.useFakeTimers({ toFake: ['performance'] });
  vi.spyOn(source, 'runSlow').mockResolvedValueOnce({ status: 137, stdout: '' });
  expect((await inspector.details([agent])).get(412).isCwdGuessed).toBe(true);
  vi.advanceTimersByTime(11_000);
  expect(await inspector.refresh('pids')).toBe(true);
  expect((await inspector.details([agent])).get(412).cwd).toBe('/Users/zoë/my shop');
});

test('without ps, processes are hidden', async () => {
  const source = new MemorySource({ platform: 'darwin' });
  expect(await createInspector(source, source.machine, []).processes()).toBeUndefined();
});
