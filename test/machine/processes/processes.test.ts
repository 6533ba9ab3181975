import { describe, expect, test } from 'vitest';
import { Unreachable } from '../../../src/machine/source/source.ts';
import { agent, LONG_AGO, NOW, probeOn, rewrite } from './support.ts';

const crowd = Array.from({ length: 600 }, (_, index) => ({
  pid: 1000 + index,
  argv: ['service'],
  startedAt: LONG_AGO + 10,
  uid: index % 2 ? 0 : undefined,
}));

describe('the table', () => {
  test.for([[[]], [crowd]])("holds this user's live processes, oldest first", async ([others]) => {
    const { pids } = await probeOn({
      processes: [
        agent,
        { ...agent, pid: 200, startedAt: LONG_AGO - 1000 },
        { ...agent, pid: 300, uid: 0 },
        { ...agent, pid: 400, zombie: true },
        ...others,
      ],
    });
    expect((await pids()).filter((pid) => pid < 1000)).toEqual([200, 100]);
  });

  test.for([
    ['2 (kthreadd) S 0 0 0', []],
    ['2 (sh) S 1 2 2', [100]],
  ])('passes over the children of pid 2 only where that is the kernel: %s', async ([stat, kept]) => {
    const { pids, source } = await probeOn({ processes: [agent, ...crowd] });
    source.write('/proc/2/stat', stat);
    source.write('/proc/2/task/2/children', '3 100 ');
    expect((await pids()).filter((pid) => pid < 1000)).toEqual(kept);
  });

  test('is unknown, not empty, where there is no /proc', async () => {
    const { inspector } = await probeOn({});
    expect(await inspector.processes()).toBeUndefined();
    expect(await inspector.refresh('processes')).toBe(false);
  });

  test('survives a name with brackets and spaces, a renamed process and a high terminal number', async () => {
    const { inspector, source } = await probeOn({
      processes: [{ ...agent, argv: ['a b', '', 'é', '', ''], tty: '/dev/pts/700' }],
    });
    await rewrite(source, '/proc/100/stat', (text) => text.replace('(simulated)', '(x) Z 9 (y\n)'));
    expect(await inspector.processes()).toMatchObject([
      { pid: 100, parentPid: 1, argv: ['a b', '', 'é'], tty: '/dev/pts/700' },
    ]);
  });

  test("dates a process to the tick on the host's clock, though the kernel gives its boot to the second", async () => {
    const startedAt = LONG_AGO + 300_730;
    const world = { now: NOW + 300_000, processes: [{ ...agent, startedAt, startTicks: '5000' }] };
    const { inspector } = await probeOn(world, { clockOffset: 300_000 });
    expect(await inspector.processes()).toMatchObject([{ startedAt, startTicks: '5000' }]);
  });

  test("ignores a container's own uptime", async () => {
    const { inspector, source } = await probeOn({ processes: [{ ...agent, startTicks: '5000' }] });
    source.write('/proc/uptime', '7.25 0.00\n');
    expect(await inspector.processes()).toMatchObject([{ startedAt: LONG_AGO }]);
  });

  test('when the clock is set, dates new processes by the new one and leaves the old alone', async () => {
    const { inspector, clock, show } = await probeOn({ processes: [{ ...agent, startTicks: '5000' }] });
    await inspector.processes();
    clock.now += 3_600_000;
    const moved = { ...agent, startedAt: LONG_AGO + 3_600_000, startTicks: '5000' };
    await show({ processes: [moved, { ...agent, pid: 200, startedAt: clock.now }] });
    await inspector.refresh('processes');
    expect(await inspector.processes()).toMatchObject([{ startedAt: LONG_AGO }, { startedAt: clock.now }]);
  });
});

describe('a refresh', () => {
  test('that finds nothing reads no file, checks few processes and keeps the same array', async () => {
    const { inspector, calls } = await probeOn({ processes: [agent, ...crowd] });
    const before = await inspector.processes();
    calls.length = 0;
    expect(await inspector.refresh('processes')).toBe(false);
    expect(calls.map(({ name }) => name)).toEqual(['list', 'stat']);
    expect(calls[1].batch.length).toBeLessThan(10);
    expect(await inspector.processes()).toBe(before);
  });

  test('of the pids alone costs a remote host one listing, and still sees a process start, rename itself and end', async () => {
    const { inspector, source, calls, show, clock, pids } = await probeOn({ processes: [agent] });
    await inspector.processes();
    calls.length = 0;
    expect(await inspector.refresh('pids')).toBe(false);
    expect(calls.map(({ name }) => name)).toEqual(['list']);

    await show({ processes: [agent, { pid: 200, argv: ['node'], startedAt: clock.now - 100 }] });
    expect(await inspector.refresh('pids')).toBe(true);
    source.write('/proc/200/cmdline', 'renamed\0');
    expect(await inspector.refresh('pids')).toBe(true);
    await show({ processes: [agent] });
    expect(await inspector.refresh('pids')).toBe(true);
    expect(await pids()).toEqual([100]);
  });

  test('spares the listing while the kernel has started and ended nothing, but not for ever', async () => {
    const { inspector, source, calls, pids } = await probeOn({
      processes: [agent, { ...agent, pid: 200 }, { ...agent, pid: 300 }],
    });
    source.symlink('/proc/self', '/proc/100');
    source.write('/proc/loadavg', '0.1 0.1 0.1 1/90 300\n');
    await inspector.processes();
    await inspector.refresh('processes');
    calls.length = 0;
    await inspector.refresh('processes');
    expect(calls.map(({ name }) => name)).not.toContain('list');
    calls.length = 0;
    await inspector.refresh('pids');
    expect(calls.map(({ name }) => name)).toEqual(['read']);

    source.write('/proc/loadavg', '0.1 0.1 0.1 1/89 300\n');
    await inspector.refresh('processes');
    expect(calls.map(({ name }) => name)).toContain('list');

    calls.length = 0;
    for (let look = 0; look < 8; look++) await inspector.refresh('processes');
    expect(calls.filter(({ name }) => name === 'list')).toHaveLength(1);
    expect(await pids()).toEqual([100, 200, 300]);
  });

  test.for([
    ['in a terminal', agent],
    ['that was asked about', { ...agent, tty: undefined }],
  ])('sees at once that a process %s has become a zombie', async ([, doomed]) => {
    const { inspector, source, pids } = await probeOn({ processes: [...crowd, doomed] });
    const found = (await inspector.processes()).filter(({ pid, tty }) => pid === 100 && !tty);
    await inspector.details(found);
    source.remove('/proc/100/exe');
    await rewrite(source, '/proc/100/stat', (text) => text.replace(') S', ') Z'));
    expect(await inspector.refresh('processes')).toBe(true);
    expect(await pids()).not.toContain(100);
  });

  test('sees a young process rename itself, and an old shell exec an agent', async () => {
    const young = { pid: 200, argv: ['node', 'cli.js'], startedAt: NOW - 100 };
    const { inspector, source } = await probeOn({ processes: [...crowd, { ...agent, argv: ['bash'] }, young] });
    await inspector.processes();
    source.write('/proc/200/cmdline', 'renamed\0\0\0');
    source.write('/proc/100/cmdline', 'agent\0');
    source.replace('/proc/100/exe', '');
    expect(await inspector.refresh('processes')).toBe(true);
    const names = (await inspector.processes()).filter(({ pid }) => pid < 1000).map(({ argv }) => argv);
    expect(names).toEqual([['agent'], ['renamed']]);
  });

  test('in time sees an exec by any process', async () => {
    const { inspector, source } = await probeOn({ processes: crowd });
    await inspector.processes();
    source.write('/proc/1400/cmdline', 'agent\0');
    source.replace('/proc/1400/exe', '');
    for (let look = 0; look < 301; look++) await inspector.refresh('processes');
    expect((await inspector.processes()).find(({ pid }) => pid === 1400).argv).toEqual(['agent']);
  });

  test('sees a pid go to another process, and forgets the details of the first', async () => {
    const { inspector, show } = await probeOn({ processes: [agent] });
    await inspector.details(await inspector.processes());
    await show({ processes: [{ ...agent, startedAt: NOW, cwd: '/elsewhere' }] });
    expect(await inspector.refresh('processes')).toBe(true);
    expect(await inspector.processes()).toMatchObject([{ startedAt: NOW }]);
    expect((await inspector.details(await inspector.processes())).get(100).cwd).toBe('/elsewhere');
  });

  test('after a long absence, sees a pid go to another run of the same program', async () => {
    const { inspector, source, clock } = await probeOn({ processes: [{ ...agent, startTicks: '5000' }] });
    await inspector.processes();
    await rewrite(source, '/proc/100/stat', (text) => text.replace('5000', '6000'));
    clock.now += 60_000;
    await inspector.refresh('processes');
    expect(await inspector.processes()).toMatchObject([{ startTicks: '6000' }]);
  });

  test("sees an orphan's new parent", async () => {
    const { inspector, source } = await probeOn({
      processes: [...crowd, agent, { pid: 200, parentPid: 100, argv: ['job'], startedAt: LONG_AGO }],
    });
    await inspector.processes();
    source.remove('/proc/100');
    await rewrite(source, '/proc/200/stat', (text) => text.replace('S 100', 'S 1'));
    await inspector.refresh('processes');
    expect((await inspector.processes()).find(({ pid }) => pid === 200).parentPid).toBe(1);
  });

  test("does not count the connection's own commands", async () => {
    const { inspector, source, show } = await probeOn({ processes: [agent] });
    await inspector.processes();
    await show({ processes: [agent, { pid: 500, argv: ['sleep', '1'], startedAt: NOW }] });
    source.write('/proc/self/stat', `501 (head) R 499 500 500 0 ${'0 '.repeat(20)}`);
    expect(await inspector.refresh('processes')).toBe(false);
    source.remove('/proc/500');
    expect(await inspector.refresh('processes')).toBe(false);
  });
});

test('details and open files are fetched once, and left out for a process that forbids them', async () => {
  const env = { HOME: '/home/x', A: 'b=c' };
  const { inspector, source, calls } = await probeOn({
    processes: [
      { ...agent, cwd: '/work (deleted)', env, openFiles: ['/log', 'pipe:[4]'] },
      { ...agent, pid: 200 },
    ],
  });
  source.setReadable('/proc/200/environ', false);
  source.setReadable('/proc/200/fd', false);
  const processes = await inspector.processes();
  const ask = () => Promise.all([inspector.details(processes), inspector.openFiles(processes)]);
  expect(await ask()).toEqual([new Map([[100, { cwd: '/work', env }]]), new Map([[100, ['/log']]])]);
  calls.length = 0;
  await ask();
  expect(calls).toEqual([]);
});

test('no answer that failed with the link is kept', async () => {
  const { inspector, source } = await probeOn({
    processes: [agent],
    panes: [{ id: '%1', tty: agent.tty }],
    machineId: 'abc\n',
  });
  const askWhileDown = async (ask) => {
    source.outage = new Unreachable('lost', 'lost');
    await expect(ask()).rejects.toBeInstanceOf(Unreachable);
    source.outage = undefined;
    return ask();
  };
  const processes = await askWhileDown(() => inspector.processes());
  expect(await askWhileDown(() => inspector.details(processes))).toHaveLength(1);
  expect(await askWhileDown(() => inspector.panes())).toHaveLength(1);
  expect(await askWhileDown(() => inspector.processTableId())).toEqual({ machineId: 'abc' });
  expect(await askWhileDown(() => inspector.refresh('all'))).toBe(false);
});
