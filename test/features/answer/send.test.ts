// `send` and `interrupt` for Claude Code, through real tmux, to a stand-in that draws a prompt box and records each byte.
import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createWorld, eventually } from '../../cli/world.ts';
import { lacks } from '../../support/sshd.mjs';

const STAND_IN = String.raw`
const fs = require('node:fs');
let text = process.argv[2];
const draw = () => process.stdout.write('\x1b[2J\x1b[H────\r\n❯ ' + text.replaceAll('\n', '\r\n  ') + '\x1b7\r\n────\x1b8');
process.stdin.setRawMode(true).setEncoding('utf8').on('data', (bytes) => {
  fs.appendFileSync('input', bytes);
  text = bytes === '\r' ? '' : text + bytes.replace(/\x1b\[20.~/g, '') + process.argv[3];
  draw();
});
draw();
fs.writeFileSync('input', '');
fs.writeFileSync('pid', String(process.pid));`;

const paste = (text) => `\x1b[200~${text} \x1b[201~`;

/** `typedMeanwhile` lands in the box with each paste, as if the user were typing there. */
async function idleAgent({ draft = '', typedMeanwhile = '' } = {}) {
  const world = createWorld();
  const server = world.tmuxServer();
  const read = (name) => readFileSync(`${world.home}/${name}`, 'utf8');
  const job = `'${process.execPath}' ${world.write('stand-in.cjs', STAND_IN)} '${draft}' '${typedMeanwhile}'; cat`;
  const pane = server.tmux('new-window', '-P', '-F', '#{pane_id}', '-c', world.home, job);
  await eventually(() => read('pid')).toMatch(/\d/);
  const pid = Number(read('pid'));
  const agent = world.agent('abcdef', { pid }).finish();
  return { world, server, pane, pid, agent, input: () => read('input') };
}

describe.skipIf(lacks('tmux'))('send', () => {
  test('pastes lines as text and submits once, in copy mode and with synchronised panes', async () => {
    const { world, server, pane, agent, input } = await idleAgent();
    const other = server.tmux('split-window', '-d', '-P', '-F', '#{pane_id}', '-t', pane, 'cat');
    server.tmux('set', '-w', '-t', pane, 'synchronize-panes', 'on', ';', 'copy-mode', '-t', pane);
    const sending = world.start(['send', 'abc', '-']);
    sending.child.stdin.end('\ufeffone; $(id)\r\n#{pane_id} é;\r\n');
    await eventually(input).toBe(`${paste('one; $(id)\n#{pane_id} é;')}\r`);
    agent.prompt('one');
    expect(await sending.ended).toEqual({ status: 0, stdout: 'Sent.\n', stderr: '' });
    expect([server.tmux('capture-pane', '-p', '-t', other), server.tmux('list-buffers')]).toEqual(['', '']);
  });

  test('writes nothing to an agent that works, asks, is stopped or has exited, nor a command', async () => {
    const { world, pid, agent, input } = await idleAgent();
    const refusal = async (text = 'hello') => {
      const { status, stderr } = await world.run(['send', 'abc', text]);
      return `${status} ${stderr}`;
    };
    expect(await refusal(' !rm x')).toMatch(/^4 .*as a command/);
    agent.prompt('work');
    expect(await refusal()).toMatch(/^4 .*working/);
    agent.ask('make');
    expect(await refusal()).toMatch(/^4 .*dialog/);
    agent.finish();
    process.kill(pid, 'SIGSTOP');
    onTestFinished(() => void process.kill(pid, 'SIGKILL'));
    expect(await refusal()).toMatch(/^4 /);
    agent.exit();
    expect(await refusal()).toMatch(/^4 .*exited/);
    process.kill(pid, 'SIGCONT');
    expect(input()).toBe('');
  });

  test('leaves a draft alone', async () => {
    const { world, input } = await idleAgent({ draft: 'half a thought' });
    expect(await world.run(['send', 'abc', 'hello'])).toMatchObject({
      status: 4,
      stderr: expect.stringContaining('draft'),
    });
    expect(input()).toBe('');
  });

  test('does not submit what the user has begun to type meanwhile', async () => {
    const { world, input } = await idleAgent({ typedMeanwhile: 'and' });
    expect(await world.run(['send', 'abc', 'hello'])).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('not submitted'),
    });
    expect(input()).toBe(paste('hello'));
  });
});

test.skipIf(lacks('tmux'))('interrupt sends one Esc, and only to an agent that is working', async () => {
  const { world, agent, input } = await idleAgent();
  expect((await world.run(['interrupt', 'abc'])).status).toBe(4);
  agent.prompt('work');
  const interrupting = world.run(['interrupt', 'abc']);
  await eventually(input).toBe('\x1b');
  agent.finish();
  expect([(await interrupting).status, input()]).toEqual([0, '\x1b']);
});

test('other agents take no input', async () => {
  const world = createWorld();
  const { session_id } = (await world.rows(['--demo'])).find(
    ({ vendor, state }) => vendor === 'gemini' && state === 'idle',
  );
  expect(await world.run(['send', session_id, 'y', '--demo'])).toMatchObject({
    status: 4,
    stderr: expect.stringContaining('own pane'),
  });
});
