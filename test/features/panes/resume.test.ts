import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { adapters } from '../../../src/adapters/index.ts';
import { openPanes } from '../../../src/features/panes/panes.ts';
import { sshTransport } from '../../../src/machine/transports/ssh.ts';
import { active, stateOf } from '../../cli/states.ts';
import { createWorld } from '../../cli/world.ts';
import { lacks, startSshd } from '../../support/sshd.mjs';

function goTo(state, { target, demo = false } = {}) {
  const host = { name: 'local', transport: target && sshTransport(target), userHome: '/home/user' };
  const panes = openPanes({ hosts: [host], adapters, demo }, { state: () => ({ hosts: [host] }) }, { env: {} });
  return panes.goTo(state, () => expect.unreachable());
}
const exited = (cwd, more = {}) =>
  stateOf('id1', { state: 'done' }, { session: { meta: { cwd } }, presence: { holder: 'nobody' }, ...more });

test('a session that has exited gives its resume command', async () => {
  expect(await goTo(exited('/src/my shop'))).toEqual({
    kind: 'resume',
    message: 'It has exited.',
    command: "cd '/src/my shop' && codex resume id1",
  });
  expect((await goTo(exited('/a'), { target: 'me@box' })).command).toBe(
    "ssh -t -o 'RemoteCommand=none' -- me@box 'cd /a && codex resume id1'",
  );
});

test.skipIf(lacks('sshd', 'ssh'))('a remote session resumes, whatever ssh runs at a login', async () => {
  const [near, far] = [createWorld(), createWorld()];
  far.program('codex', 'echo "$@"');
  const host = await startSshd({ home: far.home, env: { PATH: far.env.PATH } });
  onTestFinished(host.stop);
  host.configureClient('RemoteCommand tmux attach');
  near.program('ssh', `exec '${host.file('ssh')}' "$@"`);
  const { command } = await goTo(exited(far.home), { target: 'box' });
  expect(execFileSync('sh', ['-c', command], { env: near.env, encoding: 'utf8', stdio: 'pipe' })).toBe('resume id1\n');
});

test.each([
  ['claude', '/home/user/.claude-work', 'cd /a && env CLAUDE_CONFIG_DIR=/home/user/.claude-work claude --resume id1'],
  ['gemini', '/moved/.gemini', 'cd /a && env GEMINI_CLI_HOME=/moved gemini --resume id1'],
])('a %s session in another home resumes in that home', async (vendor, home, command) => {
  expect((await goTo(exited('/a', { vendor, home }))).command).toBe(command);
});

test.for(['sh', 'zsh', 'fish'])('pasted into %s, a hostile folder name stays a name', async (shell, { skip }) => {
  skip(lacks(shell));
  const world = createWorld();
  const cwd = `${world.home}/a\\'; $(echo b) \`echo c\` "!x #{d}  e\\`;
  mkdirSync(cwd);
  world.program('codex', 'pwd');
  world.program('ssh', `shift 5; exec ${shell} -c "$*"`);
  for (const target of [undefined, 'box']) {
    const { command } = await goTo(exited(cwd), { target });
    expect(execFileSync(shell, ['-c', command], { env: world.env, encoding: 'utf8' })).toBe(`${cwd}\n`);
  }
});

test('there is nowhere to go outside tmux, on a host that is down, or in the demo', async () => {
  const inPane = { presence: { holder: 'terminal', pane: { socket: '/none', id: '%1', address: 'a:1.0' } } };
  expect(await goTo(active('a', { presence: { holder: 'terminal', pid: 7 } }))).toEqual({
    kind: 'nowhere',
    message: 'It runs outside tmux, as process 7.',
  });
  expect((await goTo(active('a', { ...inPane, stale: true }))).message).toBe('local is out of reach.');
  expect((await goTo(active('a', inPane), { demo: true })).message).toContain('demo');
});

test('neither an id nor a folder becomes a flag', async () => {
  expect(await goTo(exited('/a', { id: '--dangerously-bypass-approvals-and-sandbox' }))).not.toHaveProperty('command');
  expect((await goTo(exited('-P'))).command).toBe('cd ./-P && codex resume id1');
});
