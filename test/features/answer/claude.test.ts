// The real hook and the built command, around a stand-in for Claude Code. The rig has the same stories with the real one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { composerText } from '../../../src/adapters/claude/answering/composer.ts';
import { hooks } from '../../../src/adapters/claude/answering/hook.ts';
import { createWorld, eventually } from '../../cli/world.ts';
import { findProgram, lacks } from '../../support/sshd.mjs';

const STORE = '.local/state/fleetwatch/hooks/claude-v1';

/** A session that asks to run `command`, and a way to start the hook as Claude Code would. */
function asking(command = 'make', world = createWorld()) {
  const claude = spawn('sleep', ['600'], { stdio: 'ignore' });
  onTestFinished(() => void claude.kill());
  const agent = world.agent('abcdef', { pid: claude.pid }).ask(command);
  const cwd = `${world.home}/shop`;
  mkdirSync(cwd, { recursive: true });

  function startHook({ payload = {}, env = {}, shell = ['/bin/sh'], folder = cwd } = {}) {
    const [program, ...words] = [...shell, '-c', hooks.script, 'hook', `${world.home}/${STORE}`];
    const hookEnv = { ...world.env, CLAUDE_PID: String(claude.pid), CLAUDE_CODE_ENTRYPOINT: 'cli', ...env };
    const hook = spawn(program, words, { env: hookEnv, cwd: folder });
    onTestFinished(() => void hook.kill());
    const input = { session_id: 'abcdef', transcript_path: agent.transcript, ...payload };
    hook.stdin.end(JSON.stringify({ ...input, tool_name: 'Bash', tool_input: { command }, ...payload }));
    return Promise.all([text(hook.stdout), once(hook, 'exit')]).then(([output]) => output);
  }
  async function requestId(flags = [], from = world) {
    await eventually(async () => (await from.rows(flags))[0].request_id).toMatch(/^[0-9a-f]{16}$/);
    return (await from.rows(flags))[0].request_id;
  }
  /** Claude Code closes the dialog once the hook has answered. */
  const decisionOf = (output) => output.then((json) => (agent.finish(), JSON.parse(json).hookSpecificOutput.decision));
  const files = () => (existsSync(`${world.home}/${STORE}`) ? readdirSync(`${world.home}/${STORE}`) : []);
  return { world, agent, claude, startHook, requestId, decisionOf, files };
}

const answer = (world, id, ...flags) => world.run(['answer', 'abc', '--request', id, ...flags]);

describe('answer', () => {
  test.each([['sh'], ['bash'], ['busybox', 'sh']].filter(([name]) => findProgram(name)))(
    'allows once through a hook run by %s, and logs it privately',
    async (...shell) => {
      const { world, startHook, requestId, decisionOf, files } = asking('make "a b"\u202e');
      const decision = decisionOf(startHook({ shell }));
      const id = await requestId();
      expect((await world.rows())[0].request).toMatchObject({ kind: 'approve', text: 'make "a b"<U+202E>' });
      expect(await answer(world, id, '--allow')).toEqual({
        status: 0,
        stdout: 'Allowed: run make "a b"\n',
        stderr: '',
      });
      expect([await decision, files()]).toEqual([{ behavior: 'allow' }, []]);

      const log = `${world.home}/.local/state/fleetwatch/answers.jsonl`;
      const entry = { session_id: 'abcdef', request_id: id, said: { type: 'allow' }, status: 'delivered' };
      expect([JSON.parse(readFileSync(log, 'utf8')), statSync(log).mode & 0o777]).toMatchObject([entry, 0o600]);
    },
  );

  test('denies on a remote host, with a reason that stays text', async () => {
    const { world, startHook, requestId, decisionOf } = asking();
    const laptop = createWorld();
    laptop.program('ssh', `HOME='${world.home}' exec sh`);
    const decision = decisionOf(startHook());
    const reason = `no: $(touch ran) '"\\n\n%s é`;
    const id = await requestId(['--host', 'box'], laptop);
    expect((await answer(laptop, id, '--deny', '--reason', reason, '--host', 'box')).status).toBe(0);
    expect(await decision).toEqual({ behavior: 'deny', message: `The user denied this. They said: ${reason}` });
  });

  test('refuses the id of a command that was answered in the pane and is now asked again', async () => {
    const { world, agent, startHook, requestId } = asking();
    const oldHook = startHook();
    const old = await requestId();
    agent.finish().prompt('again').ask('make');
    void startHook();
    expect(await requestId()).not.toBe(old);
    expect(await answer(world, old, '--allow')).toMatchObject({
      status: 4,
      stderr: expect.stringContaining('no longer'),
    });
    expect(await oldHook).toBe('');
  });

  test('shows each field of an input that the command does not', async () => {
    const { world, startHook, requestId } = asking();
    void startHook({ payload: { tool_input: { command: 'make', dangerouslyDisableSandbox: true } } });
    await requestId();
    expect((await world.rows())[0].request.text).toBe('make\ndangerouslyDisableSandbox: true');
  });

  test('sends nothing when read-only, with no log, or beneath the agent', async () => {
    const { world, startHook, requestId, files } = asking();
    void startHook();
    const id = await requestId();
    const refused = (words) => ({
      status: 4,
      stdout: '',
      stderr: expect.stringMatching(`^fleetwatch: .*${words}.*\n$`),
    });
    const beneath = { CLAUDE_CODE_SESSION_ID: 'abcdef' };
    expect(await world.run(['answer', 'abc', '--request', id, '--allow'], beneath)).toEqual(refused('beneath claude'));
    world.agent('parent', { pid: process.pid });
    expect(await answer(world, id, '--allow')).toEqual(refused('beneath claude'));
    world.agent('parent', { pid: process.pid }).exit();
    mkdirSync(`${world.home}/.local/state/fleetwatch/answers.jsonl`);
    expect(await answer(world, id, '--allow')).toEqual(refused('log'));
    world.configure('read_only = true');
    expect(await answer(world, id, '--allow')).toEqual(refused('read_only'));
    expect((await world.rows())[0]).toMatchObject({ request: { text: 'make' }, request_id: null });
    expect(files().filter((name) => name.endsWith('.json'))).toHaveLength(1);
  });

  test.each([[[]], [['--allow', '--deny']], [['--allow', '--option', '1']], [['--option', '0']], [['--reason', 'x']]])(
    'takes %j as a mistake in usage',
    async (flags) => {
      expect((await answer(createWorld(), 'id', ...flags)).status).toBe(2);
    },
  );
});

describe('the hook', () => {
  test('leaves at once, in silence, wherever waiting would hide a dialog or trust the workspace', async () => {
    const { world, startHook, files } = asking();
    world.write('.claude/projects/-work/abcdef/subagents/agent-a1.meta.json', '{"requestShape":"background"}');
    const outputs = await Promise.all([
      startHook({ env: { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' } }),
      startHook({ env: { CLAUDE_PID: '1' } }),
      startHook({ payload: { agent_id: 'a1' } }),
      startHook({ folder: world.home }),
      startHook({ env: { CLAUDE_PROJECT_DIR: '/' } }),
    ]);
    expect([outputs.join(''), files()]).toEqual(['', []]);
  });

  test('takes no answer from a folder that is a link', async () => {
    const { world, startHook } = asking();
    mkdirSync(`${world.home}/.local/state/fleetwatch/hooks`, { recursive: true });
    mkdirSync(`${world.home}/elsewhere`);
    symlinkSync(`${world.home}/elsewhere`, `${world.home}/${STORE}`);
    expect([await startHook(), readdirSync(`${world.home}/elsewhere`)]).toEqual(['', []]);
  });

  test('ends itself when its agent is killed', async () => {
    const { claude, startHook, files } = asking();
    const output = startHook();
    await eventually(files).toHaveLength(2);
    claude.kill('SIGKILL');
    expect([await output, files()]).toEqual(['', []]);
  });
});

describe('hooks install claude', () => {
  test('says when there is no home, and is never done by a plain install', async () => {
    const world = createWorld();
    const { status, stdout } = await world.run(['hooks', 'install', 'claude']);
    expect([status, stdout]).toEqual([0, expect.stringContaining('no claude home')]);
    mkdirSync(`${world.home}/.claude`);
    await world.run(['hooks', 'install']);
    expect(readdirSync(`${world.home}/.claude`)).toEqual([]);
    expect((await world.run(['hooks', 'install', 'gemini'])).status).toBe(2);
  });

  test.skipIf(lacks('busybox'))('works on a host that has only busybox, and is undone byte for byte', async () => {
    const [laptop, host] = [createWorld(), createWorld()];
    const before = '\ufeff{\r\n\t"env": { "KEY": "it\'s $HOME \\\\n" }\r\n}';
    const file = host.write('.claude/settings.json', before, 0o640);
    mkdirSync(`${host.home}/tools`);
    laptop.program('ssh', `busybox --install -s ${host.home}/tools; HOME=${host.home} PATH=${host.home}/tools exec sh`);
    const hooksThere = async (action) => (await laptop.run(['hooks', action, 'claude', '--host', 'box'])).stdout;
    expect(await hooksThere('install')).toContain(`box: Changed ${file}`);
    const [{ hooks: installed }] = JSON.parse(readFileSync(file, 'utf8').slice(1)).hooks.PermissionRequest;
    expect(installed).toEqual([
      { type: 'command', command: expect.stringContaining(`${host.home}/${STORE}`), timeout: 86_400 },
    ]);
    expect(await hooksThere('status')).toContain('are installed');
    await hooksThere('uninstall');
    expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual([before, 0o640]);
  });
});

test.each([
  ['empty', ['───', '\x1b[39m❯\u00a0\x1b[7m \x1b[0m', '───'], ''],
  ['a suggestion', ['───', '\x1b[39m❯\u00a0\x1b[7mT\x1b[0;2mry "fix the tests"\x1b[0m', '───'], ''],
  [
    'a draft with the cursor at its start',
    ['───', '❯\u00a0\x1b[7mh\x1b[0malf', '  a thought', '───'],
    'half\n  a thought',
  ],
  ['a grey suggestion', ['───', '❯\u00a0\x1b[7mr\x1b[0m\x1b[38;5;246m\x1b[49mun the tests', '───'], ''],
  ['a draft of one letter', ['───', '❯\u00a0\x1b[7my\x1b[0m\x1b[38;5;244m', '───'], 'y'],
  ['shell mode', ['───', '!\u00a0', '───'], undefined],
  ['a dialog', ['───', ' ❯ 1. Yes', '   2. No'], undefined],
])('the prompt box is read rightly when it shows %s', (_, rows, expected) => {
  expect(composerText({ rows, cursor: { x: 2, y: 1 } })).toBe(expected);
});
