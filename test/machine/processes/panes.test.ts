import { expect, test, vi } from 'vitest';
import { KILLED } from '../../../src/machine/source/source.ts';
import { agent, LONG_AGO, NOW, pane, probeOn } from './support.ts';

const server = (pid, argv, more) => ({ pid, argv, startedAt: LONG_AGO, ...more });

test('panes come from the usual folder, $TMUX and the servers that are running', async () => {
  const sockets = ['/tmp/tmux-1000/default', '/odd,place/outer', '/srv/pair', '/run/user/tmux-1000/work'];
  const { inspector } = await probeOn(
    {
      processes: [
        server(10, ['tmux', '-2', '-f', 'conf', '-S', 'pair', 'new', '-S', 'not-a-socket'], { cwd: '/srv' }),
        server(11, ['/usr/bin/tmux', '-uLwork', 'new'], { env: { TMUX_TMPDIR: '/run/user' } }),
      ],
      panes: sockets.map((socket, index) => ({ id: '%0', tty: `/dev/pts/${index}`, socket })),
    },
    { env: { TMUX: '/odd,place/outer,77,0' } },
  );
  expect((await inspector.panes()).map(({ socket }) => socket).sort()).toEqual(sockets.toSorted());
});

test('no title, name or option can forge a pane', async () => {
  const hostile = 'a\tb\n0\t%9\t:x:\u001f|#{pane_id}';
  const { inspector } = await probeOn({
    processes: [],
    panes: [
      { ...pane, title: hostile, windowName: hostile, options: { '@session': hostile } },
      { id: '%2', tty: '/dev/pts/2' },
    ],
  });
  expect(await inspector.panes()).toMatchObject([
    { id: '%1', title: hostile, windowName: hostile, options: { '@session': hostile } },
    { id: '%2' },
  ]);
});

test('with no socket nothing is spawned, and a dead one is asked only once', async () => {
  const { inspector, source, spawned, show } = await probeOn({ processes: [agent], panes: [] });
  expect(await inspector.panes()).toEqual([]);
  expect(spawned()).toEqual([]);

  source.write('/tmp/tmux-1000/dead', '');
  await show({ processes: [agent, server(10, ['tmux'])], panes: [pane] });
  for (let look = 0; look < 3; look++) {
    await inspector.refresh('all');
    expect(await inspector.panes()).toHaveLength(1);
  }
  expect(spawned().filter((command) => command.includes('/tmp/tmux-1000/dead'))).toHaveLength(1);
});

test('a server that has stopped answering is left out of each look until it answers', async () => {
  const { inspector, source, spawned } = await probeOn({ processes: [agent, server(10, ['tmux'])], panes: [pane] });
  const { promise: resumed, resolve: resume } = Promise.withResolvers();
  const run = vi.spyOn(source, 'run').mockResolvedValue([{ status: KILLED, stdout: '' }]);
  source.runSlow = () => resumed;
  const look = async () => (await inspector.refresh('all'), inspector.panes());
  expect([await look(), await look(), await look(), spawned().length]).toEqual([[], [], [], 1]);
  run.mockRestore();
  resume({ status: 0, stdout: '' });
  expect(await look()).toMatchObject([{ id: pane.id }]);
});

const shell = { pid: 50, argv: ['bash'], startedAt: LONG_AGO, tty: '/dev/pts/5' };

async function watchAgentThenStart(newcomer) {
  const scene = await probeOn({ processes: [agent, shell], panes: [pane] });
  await scene.inspector.details((await scene.inspector.processes()).filter(({ pid }) => pid === agent.pid));
  await scene.inspector.panes();
  const processes = [agent, shell, { pid: 900, argv: ['cc'], startedAt: NOW, ...newcomer }];
  await scene.show({ processes, panes: [{ ...pane, title: 'Working' }] });
  expect(await scene.inspector.refresh('processes')).toBe(true);
  return scene.inspector;
}

test.for([
  ['a service', {}, 'Ready'],
  ['a build in another terminal', { parentPid: 50, tty: shell.tty }, 'Ready'],
  ["an agent's command", { parentPid: 100 }, 'Working'],
  ['a new terminal', { tty: '/dev/pts/9' }, 'Working'],
])('tmux is asked again only for what could matter: %s', async ([, newcomer, title]) => {
  const inspector = await watchAgentThenStart(newcomer);
  expect(await inspector.panes()).toMatchObject([{ title }]);
});

test('a newcomer that turns out to be an agent gets fresh panes', async () => {
  const inspector = await watchAgentThenStart({ parentPid: 50, tty: shell.tty });
  await inspector.details((await inspector.processes()).slice(-1));
  expect(await inspector.panes()).toMatchObject([{ title: 'Working' }]);
});
