import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { openPanes } from '../../../src/features/panes/panes.ts';
import { createWorld, eventually } from '../../cli/world.ts';
import { lacks } from '../../support/sshd.mjs';

describe.skipIf(lacks('tmux'))('in the dashboard', () => {
  async function waitingAgent() {
    const world = createWorld();
    const server = world.tmuxServer();
    return { world, server, agent: server.agentIn('asker', 'new-window').ask('make') };
  }

  test('v goes to the pane, and comes back once the agent works, unless the user has moved on', async () => {
    const { server, agent } = await waitingAgent();
    const client = await server.attach();
    const dashboard = server.tmux('new-window', '-P', '-F', '#{pane_id}', 'fleetwatch');
    await client.waitFor('v visit');
    client.type('v');
    await eventually(server.shown).toBe(agent.pane);
    agent.prompt('go on');
    await eventually(server.shown).toBe(dashboard);

    agent.ask('make again');
    await client.waitFor('v visit');
    client.type('v');
    await eventually(server.shown).toBe(agent.pane);
    server.tmux('select-window', '-t', 'desk:0');
    const elsewhere = server.shown();
    agent.prompt('go on');
    await eventually(() => server.tmux('capture-pane', '-p', '-t', dashboard)).toContain('1 active');
    // Nothing marks a return that does not happen, so give one twice the time that it takes.
    await sleep(1000);
    expect(server.shown()).toBe(elsewhere);
  });

  test("a pane is hidden while the user's client shows another window, or another pane zoomed", async () => {
    const server = createWorld().tmuxServer();
    const pane = server.tmux('new-window', '-d', '-P', '-F', '#{pane_id}');
    const env = {
      PATH: process.env.PATH,
      TMUX: server.tmux('display-message', '-p', '#{socket_path}'),
      TMUX_PANE: pane,
    };
    const { isOwnPaneHidden } = openPanes({ hosts: [], adapters: [] }, {}, { env });
    const hidden = [await isOwnPaneHidden()];
    await server.attach();
    for (const command of [
      ['select-window', '-t', 'desk:0'],
      ['select-window', '-t', pane],
      ['split-window', '-t', pane],
      ['resize-pane', '-Z'],
    ]) {
      server.tmux(...command);
      hidden.push(await isOwnPaneHidden());
    }
    expect(hidden).toEqual([false, true, false, false, true]);
  });

  test('outside tmux, v attaches, and detaches once the agent works', async () => {
    const { world, server, agent } = await waitingAgent();
    const dashboard = world.terminal(['fleetwatch']);
    await dashboard.waitFor('v visit');
    dashboard.type('v');
    await dashboard.waitFor('pane of asker');
    agent.prompt('go on');
    await dashboard.waitFor('1 active');
    expect(server.shown()).toBe('');
  });

  test("the drill-in shows the agent's screen as it changes, and sends it no key", async () => {
    const { world, server, agent } = await waitingAgent();
    const dashboard = world.terminal(['fleetwatch']);
    await dashboard.waitFor('v visit');
    dashboard.type('\r');
    await dashboard.waitFor('pane of asker');
    dashboard.type('j');
    server.tmux('send-keys', '-t', agent.pane, '-l', 'later words');
    await dashboard.waitFor('later words');
    expect(server.tmux('capture-pane', '-p', '-t', agent.pane)).toBe('pane of asker\nlater words');
  });
});
