import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createInspector } from '../../../src/machine/processes/index.ts';
import { localSource } from '../../../src/machine/source/local.ts';
import { KILLED } from '../../../src/machine/source/source.ts';
import { locateInApp } from '../../../src/machine/terminals/apps/index.ts';
import { createWorld, eventually, SOON } from '../../cli/world.ts';
import { lacks } from '../../support/sshd.mjs';

/** A stand-in agent that titles its pane, and leaves its pid in a file. */
function standIn(world) {
  const program = world.program(
    'agent',
    String.raw`printf '\033]0;✋ asks; #1\007the screen\n'; echo $$ > ${world.home}/pid; exec sleep 600`,
  );
  async function started() {
    await eventually(() => existsSync(`${world.home}/pid`) && readFileSync(`${world.home}/pid`, 'utf8')).toMatch(/\n/);
    const pid = Number(readFileSync(`${world.home}/pid`, 'utf8'));
    world.agent('asking', { pid }).ask('one');
    return pid;
  }
  return { program, started };
}

async function viewerOf(pid, env) {
  const source = localSource(env);
  onTestFinished(() => source.close());
  const inspector = createInspector(source, await source.connect(), []);
  const agent = (await inspector.processes()).find((process) => process.pid === pid);
  return () => inspector.paneOutsideTmux(agent, '');
}

describe.skipIf(process.platform !== 'linux' || lacks('screen'))('GNU screen', () => {
  async function session() {
    const world = createWorld();
    const env = { ...world.env, SCREENDIR: `${world.home}/screens`, TERM: 'xterm' };
    mkdirSync(env.SCREENDIR, { mode: 0o700 });
    const screen = (...words) => execFileSync('screen', ['-U', '-S', 'work', ...words], { env, encoding: 'utf8' });
    const { program, started } = standIn(world);
    screen('-dm', program);
    onTestFinished(() => void screen('-X', 'quit'));
    const pid = await started();
    screen('-X', 'screen', 'sh');
    return { world, env, pid };
  }

  test("gives an agent's title", async () => {
    const { world, pid } = await session();
    const view = await viewerOf(pid, world.env);
    await expect.poll(async () => (await view())?.title, SOON).toMatch(/^. asks; #1$/s);
  });

  test("is attached to, at the agent's window", async () => {
    const { world } = await session();
    await expect.poll(world.terminal(['fleetwatch', 'next']).screen, SOON).toContain('the screen');
  });

  test('switches to that window when the user is in the same session', async () => {
    const { world, env } = await session();
    const client = world.terminal(['screen', '-U', '-x', 'work', '-p', '1'], env);
    await client.waitFor(/[$#]/);
    client.type('fleetwatch next\r');
    await expect.poll(client.screen, SOON).toContain('the screen');
  });
});

describe.skipIf(process.platform !== 'linux' || lacks('kitty', 'Xvfb'))('kitty', () => {
  async function kittyWith(world, ...options) {
    const display = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp'], { stdio: ['ignore', 'pipe', 'ignore'] });
    const [number] = await once(display.stdout, 'data');
    const { program, started } = standIn(world);
    const env = { ...world.env, DISPLAY: `:${Number(number)}`, LIBGL_ALWAYS_SOFTWARE: '1' };
    const kitty = spawn('kitty', ['--config', 'NONE', ...options, program], { env, stdio: 'ignore' });
    onTestFinished(() => [kitty, display].forEach((child) => child.kill()));
    return started();
  }

  test("gives an agent's title and text, and next focuses its window", async () => {
    const world = createWorld();
    const socket = `unix:${world.home}/kitty`;
    const pid = await kittyWith(world, '-o', 'allow_remote_control=socket-only', '--listen-on', socket);
    const remote = (...words) =>
      execFileSync('kitty', ['@', '--to', socket, ...words], { env: world.env, encoding: 'utf8' });
    const activeTab = () => JSON.parse(remote('ls'))[0].tabs.findIndex((tab) => tab.is_active ?? tab.is_focused);
    remote('launch', '--type=tab', 'sleep', '600');
    expect(activeTab()).toBe(1);

    const look = await viewerOf(pid, world.env);
    await eventually(async () => {
      const view = await look();
      return [view?.title, (await view?.text())?.trim()];
    }).toEqual(['✋ asks; #1', 'the screen']);
    expect(await world.run(['next'])).toMatchObject({ status: 0 });
    expect(activeTab()).toBe(0);
  });

  test('with remote control off is named, with the tty and the setting', async () => {
    const world = createWorld();
    await kittyWith(world);
    expect((await world.run(['next'])).stdout).toMatch(/runs in kitty, on \/dev\/pts\/\d+.*allow_remote_control/);
  });
});

// These were not run. Each answer has the shape that the terminal's own documentation gives.
describe('by its documented commands', () => {
  const agent = { pid: 30, parentPid: 20, argv: ['claude'], tty: '/dev/ttys004' };
  const shell = { pid: 20, parentPid: 10, argv: ['-zsh'], tty: '/dev/ttys004' };
  const locate = (env, owner, answer) =>
    locateInApp(agent, { env }, [{ pid: 10, parentPid: 1, argv: owner.split(' ') }, shell, agent], {
      runSlow: async (command) => ({ status: answer === undefined ? 1 : 0, stdout: answer ?? '', command }),
    });
  const zellij = { ZELLIJ_SESSION_NAME: 'work', ZELLIJ_PANE_ID: '2' };
  const zellijPanes = '[{"id":2,"is_plugin":true,"title":"tab-bar"},{"id":2,"is_plugin":false,"title":"asks"}]';
  const weztermPanes = (tty) => `[{"pane_id":7,"tty_name":"${tty}","title":"asks"}]`;

  test.each([
    [
      'zellij',
      zellij,
      'zellij --server /run/zellij/work',
      zellijPanes,
      'asks',
      /^zellij --session work action focus-pane-id 2$/,
    ],
    [
      'WezTerm',
      { WEZTERM_PANE: '1' },
      'wezterm-gui',
      weztermPanes('/dev/ttys004'),
      'asks',
      /activate-pane --pane-id 7$/,
    ],
    [
      'iTerm2',
      { TERM_PROGRAM: 'iTerm.app' },
      'iTermServer',
      'asks\n',
      'asks',
      /^osascript .*select p.*activate.* \/dev\/ttys004$/s,
    ],
    ['Ghostty', { TERM_PROGRAM: 'ghostty' }, 'ghostty', 'asks\n', 'asks', /^osascript .*focus p.* \/dev\/ttys004$/s],
    ['Terminal', { TERM_PROGRAM: 'Apple_Terminal' }, 'Terminal', '\n', undefined, /^osascript .*set selected tab/s],
  ])('%s finds the pane', async (name, env, owner, answer, title, focus) => {
    const { app, pane } = await locate(env, owner, answer);
    expect([app, pane.title, pane.focusCommand.join(' ')]).toEqual([name, title, expect.stringMatching(focus)]);
  });

  test('a terminal that does not answer is said not to', async () => {
    const source = { runSlow: async () => ({ status: KILLED, stdout: '' }) };
    const processes = [{ pid: 10, parentPid: 1, argv: ['wezterm-gui'] }, shell, agent];
    expect(await locateInApp(agent, { env: { WEZTERM_PANE: '1' } }, processes, source)).toEqual({
      app: 'WezTerm',
      remedy: 'try again once WezTerm answers, or put wezterm on the PATH',
    });
  });

  test.each([
    ['zellij', zellij, 'zellij --server /run/zellij/other', zellijPanes],
    ['WezTerm', { WEZTERM_PANE: '7' }, 'wezterm-gui', weztermPanes('/dev/ttys009')],
    [
      'kitty',
      { KITTY_WINDOW_ID: '1', KITTY_LISTEN_ON: 'unix:/k' },
      'kitty',
      '[{"tabs":[{"windows":[{"id":1,"pid":99}]}]}]',
    ],
    ['GNU screen', { STY: '99.work', WINDOW: '0' }, 'SCREEN', ''],
    ['VS Code', { TERM_PROGRAM: 'vscode', WEZTERM_PANE: '7' }, 'code', 'no JSON'],
    ['xterm', {}, '/usr/bin/xterm', undefined],
  ])('%s is only named where no pid or tty confirms a pane', async (name, env, owner, answer) => {
    const { app, pane } = await locate(env, owner, answer);
    expect([app, pane]).toEqual([name, undefined]);
  });
});
