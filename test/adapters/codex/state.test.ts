// Moments recorded from the real CLI, altered to take evidence away or to add some that misleads.
import { describe, expect, test } from 'vitest';
import { invocationOf } from '../../../src/adapters/codex/program.ts';
import { readScreen, titleHolds } from '../../../src/adapters/codex/dialogs.ts';
import { watchFleet } from '../../../src/fleet/open.ts';
import { simulate } from '../../../src/machine/processes/simulate.ts';
import { MemorySource } from '../../../src/machine/source/memory.ts';
import { judge } from '../../live/judge.mjs';
import { optionsFor } from '../../support/fleet.ts';
import { loadMoment, momentNames, replay } from '../../support/replay.ts';

const PENDING = 'codex/command-approval/pending';
const APPROVED = 'codex/command-approval/approved';
const IDLE = 'codex/plain-turn/idle';

const rowAt = async (name, ...changes) =>
  (await replay(name, (moment) => changes.forEach((change) => change(moment))))[0];
const noTmux = (moment) => delete moment.panes;
const noProcesses = (moment) => delete moment.processes;
const later = (ms) => (moment) => (moment.now += ms);
const retitle = (title) => (moment) => moment.panes.forEach((pane) => (pane.title = title));
const rollout = ({ files }) => files.find(({ path }) => path.includes('/rollout-'));
const records = (moment) =>
  rollout(moment)
    .content.trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const callTime = (moment) => Date.parse(records(moment).findLast(({ payload }) => payload.call_id).timestamp);
const justAfterCall = (ms) => (moment) => (moment.now = callTime(moment) + ms);
const rewrite = (from, to) => (moment) => (rollout(moment).content = rollout(moment).content.replaceAll(from, to));
const terminals = ({ processes }) => processes.filter(({ argv, tty }) => tty && argv[0].endsWith('/codex'));

/** Files a hook's payload, this many ms after the last call. */
const hook =
  (event, after, more = {}) =>
  (moment) => {
    const session_id = records(moment)[0].payload.id;
    const { turn_id } = records(moment).findLast(({ payload }) => payload.type === 'task_started').payload;
    moment.files.push({
      path: `/home/dev/.local/state/fleetwatch/hooks/codex-v1/${session_id}.${event}.json`,
      modifiedAt: callTime(moment) + after,
      content: JSON.stringify({ session_id, turn_id, hook_event_name: event, ...more }),
    });
  };
const MIGRATE = { tool_name: 'Bash', tool_input: { command: 'sh migrate.sh' } };

/** Only a terminal shows these. */
const NEEDS_A_PANE =
  /edge-(mcp-approval|custom-title|trust-prompt|login-prompt|plan-dialog)|two-in-one-folder\/newer-quit/;

test.each(momentNames().filter((name) => name.startsWith('codex/') && !NEEDS_A_PANE.test(name)))(
  '%s is right with no tmux',
  async (name) => {
    expect(judge(await replay(name, noTmux), loadMoment(name).truths)).toEqual([]);
  },
);

describe('an approval', () => {
  test('is certain by the title or by the missing process', async () => {
    expect(await rowAt(PENDING)).toMatchObject({
      state: 'waiting',
      certain: true,
      evidence: expect.stringContaining('title'),
    });
    expect(await rowAt(PENDING, noTmux)).toMatchObject({ state: 'waiting', certain: true, pane: null });
  });

  test('is not supposed in the moment before a process can start', async () => {
    expect(await rowAt(PENDING, noTmux, justAfterCall(250))).toMatchObject({ state: 'active' });
  });

  test('is in doubt at first where a saved rule may allow the command', async () => {
    const rule = ({ files }) =>
      files.push({
        path: '/home/dev/.codex/rules/default.rules',
        modifiedAt: 0,
        content: 'prefix_rule(pattern=["sh"], decision="allow")',
      });
    expect(await rowAt(PENDING, noTmux, rule, justAfterCall(1000))).toMatchObject({ state: 'waiting', certain: false });
    expect(await rowAt(PENDING, noTmux, rule, justAfterCall(9000))).toMatchObject({ state: 'waiting', certain: true });
  });

  test("stays in doubt where the command's process would be another user's", async () => {
    expect(await rowAt(PENDING, noTmux, rewrite('sh migrate.sh', 'sudo migrate'), later(60_000))).toMatchObject({
      state: 'waiting',
      certain: false,
    });
  });

  test.each(['await new Promise((wake) => setTimeout(wake, 9e4));', 'await tools.mcp__crm__sync({});'])(
    'is not supposed of a call that comes after %s',
    async (pause) => {
      const paused = rewrite('let result =', `${pause} let result =`);
      expect(await rowAt(PENDING, noTmux, paused)).toMatchObject({ state: 'active' });
      expect(await rowAt(PENDING, noTmux, paused, later(30_000))).toMatchObject({ certain: false });
    },
  );

  test('is over once its process starts, though the title has not caught up', async () => {
    expect(await rowAt(APPROVED, retitle('[ ! ] Action Required | Scripted work 1 | shop'))).toMatchObject({
      state: 'active',
    });
  });

  test('can be asked for by a command that has long been running', async () => {
    const asksAgain = retitle('[ ! ] Action Required | Scripted work 1 | shop');
    expect(await rowAt(APPROVED, asksAgain, later(5000))).toMatchObject({
      state: 'waiting',
      needs: 'run sh migrate.sh',
    });
  });

  test('is not shown again between the end of its process and its record', async () => {
    const moment = loadMoment(APPROVED);
    noTmux(moment);
    const source = new MemorySource({ home: moment.env.HOME, env: moment.env, uid: 0 });
    for (const { path, content, modifiedAt } of moment.files) source.write(path, content, modifiedAt);
    await simulate(source, moment);
    const fleet = watchFleet(optionsFor(source, { now: () => moment.now, refreshEvery: 5 }));
    await fleet.settled();
    const states = new Set();
    fleet.subscribe(() => states.add(fleet.state().sessions[0].verdict.state));
    const [terminal] = terminals(moment);
    await simulate(source, {
      ...moment,
      processes: moment.processes.filter(
        ({ pid, env }) => !env?.CODEX_TOOL_CALL_ID && pid !== terminal.pid && pid !== terminal.parentPid,
      ),
    });
    await expect.poll(() => fleet.state().sessions[0].presence.holder, { timeout: 30_000 }).toBe('background');
    fleet.close();
    expect([...states]).toEqual(['active']);
  });

  test.each([[], [noTmux]])('that was given leaves a command active through minutes of silence', async (...changes) => {
    expect(await rowAt(APPROVED, later(20 * 60_000), ...changes)).toMatchObject({ state: 'active', certain: true });
  });

  test('of an MCP call cannot be told from a slow call with no tmux', async () => {
    for (const name of ['pending', 'approved'])
      expect(await rowAt(`codex/edge-mcp-approval/${name}`, noTmux, later(30_000))).toMatchObject({
        state: 'waiting',
        certain: false,
      });
  });

  test("is not read into the title's call for a question that blocks nothing", async () => {
    const unstarted = (moment) => (moment.processes = moment.processes.filter(({ env }) => !env?.CODEX_TOOL_CALL_ID));
    expect(await rowAt('codex/question-in-passing/working-on', unstarted)).toMatchObject({ state: 'active' });
  });
});

test.each(['edge-plan-dialog/asked', 'edge-plan-dialog/dismissed', 'edge-trust-prompt/asked'])(
  '%s is in doubt with no tmux',
  async (name) => {
    expect(await rowAt(`codex/${name}`, noTmux, later(5000))).toMatchObject({ state: 'waiting', certain: false });
  },
);

test('a usage limit is an error with its reset time', async () => {
  expect(await rowAt('codex/usage-limit/limited')).toMatchObject({
    state: 'error',
    needs: expect.stringMatching(/limit\. Try again at \d/),
  });
});

describe('processes', () => {
  test('keep a session open whatever its age', async () => {
    expect(await rowAt(IDLE, later(30 * 86_400_000))).toMatchObject({ state: 'idle' });
  });

  test('do not bring a killed session back by taking its pid, or through the title that it left', async () => {
    const [pid] = Object.values(loadMoment('codex/approval-without-daemon/pending').locks);
    const impostor = (moment) =>
      moment.processes.push({ pid, argv: ['sleep', '9'], startedAt: moment.now, tty: moment.panes[0].tty });
    expect(await rowAt('codex/killed-waiting/killed', impostor)).toMatchObject({ state: 'done', pid: null });
  });

  test.each([
    [['node', '/usr/lib/node_modules/@openai/codex/bin/codex.js']],
    [['/opt/bin/codex-x86_64-unknown-linux-musl']],
    [['/opt/bin/codex-0.177.3']],
  ])('are found as %j', async (argv) => {
    const renamed = (moment) => terminals(moment).forEach((terminal) => (terminal.argv = argv));
    expect(await rowAt(IDLE, renamed)).toMatchObject({ state: 'idle' });
  });

  test('are found under any name by the lock that they hold', async () => {
    const renamed = (moment) =>
      moment.processes.forEach(
        (process) => process.argv.some((word) => word.endsWith('/codex')) && (process.argv = ['my-agent']),
      );
    expect(await rowAt('codex/approval-without-daemon/pending', renamed)).toMatchObject({
      state: 'waiting',
      certain: true,
    });
  });

  test.each([
    { argv: ['vim', 'codex.md'] },
    { argv: ['grep', 'codex'] },
    { argv: ['codex', 'login'] },
    { argv: ['codex'], uid: 1234 },
    { argv: ['codex'], env: { CODEX_HOME: '/home/dev/elsewhere' } },
  ])('such as %j are not agents here', async (process) => {
    const bystander = (moment) =>
      moment.processes.push({ pid: 9999, startedAt: moment.now, tty: '/dev/pts/9', cwd: '/home/dev/shop', ...process });
    expect(await replay('codex/plain-turn/quit', bystander)).toMatchObject([{ state: 'done' }]);
  });

  test('of a version that takes no lock are known by the transcript that they have open', async () => {
    const older = (moment) => {
      moment.files = moment.files.filter(({ path }) => !path.endsWith('.lock'));
      moment.folders = moment.folders.filter((path) => !path.endsWith('-locks'));
      moment.locks = {};
    };
    expect(await rowAt('codex/approval-without-daemon/approved', older)).toMatchObject({
      state: 'active',
      pid: expect.any(Number),
    });
    expect(await rowAt('codex/killed-running/killed', older)).toMatchObject({
      state: 'active',
      evidence: expect.stringContaining('no locks'),
    });
  });

  test.each([
    [['-m', 'exec', 'fix it'], 'terminal'],
    [['-c', 'a=1', 'exec', 'fix it'], 'script'],
    [['app-server'], 'editor'],
    [['app-server', '--listen', 'unix://'], 'daemon'],
    [['app-server', 'daemon', 'pid-update-loop'], 'tool'],
    [['--version'], 'tool'],
  ])('with the arguments %j are a %s', (args, role) => {
    expect(invocationOf(args).role).toBe(role);
  });
});

describe('two terminals in one folder', () => {
  const BOTH = 'codex/two-in-one-folder/both-open';
  const pidsAt = async (...changes) => {
    const rows = await replay(BOTH, (moment) => changes.forEach((change) => change(moment)));
    return ['Build the release', 'Publish the package'].map(
      (prompt) => rows.find(({ last_user }) => last_user === prompt).pid,
    );
  };
  const [first, second] = terminals(loadMoment(BOTH))
    .map(({ pid }) => pid)
    .sort((a, b) => a - b);

  test("have their own pids and panes, though the daemon's commands carry the first pane's name", async () => {
    expect(await pidsAt()).toEqual([first, second]);
    expect(await pidsAt(noTmux)).toEqual([first, second]);
    expect(new Set((await replay(BOTH)).map(({ pane }) => JSON.stringify(pane))).size).toBe(2);
  });

  test('go by a pane option before all else', async () => {
    const named = (moment) => (moment.panes[1].options = { '@codex-session': records(moment)[0].payload.id });
    expect(await pidsAt(named)).toEqual([second, first]);
  });
});

describe('hooks, where processes cannot be seen,', () => {
  const unseen = (name, ...changes) => rowAt(name, noProcesses, noTmux, ...changes);

  test('tell a call that asked from one that did not', async () => {
    const begun = hook('PreToolUse', 20, MIGRATE);
    expect(await unseen(PENDING, begun)).toMatchObject({ state: 'active' });
    expect(await unseen(PENDING, begun, hook('PermissionRequest', 40, MIGRATE))).toMatchObject({
      state: 'waiting',
      certain: false,
      needs: 'run sh migrate.sh',
    });
  });

  test("do not lose a request to a sibling call's hook", async () => {
    const sibling = hook('PostToolUse', 60, { tool_name: 'Bash', tool_input: { command: 'ls' } });
    expect(await unseen(PENDING, hook('PermissionRequest', 40, MIGRATE), sibling)).toMatchObject({ state: 'waiting' });
    expect(
      await unseen(PENDING, hook('PermissionRequest', 40, MIGRATE), hook('PostToolUse', 60, MIGRATE)),
    ).toMatchObject({ state: 'active' });
  });

  test.each([
    ['Stop', {}, 'idle'],
    ['Stop', { stop_hook_active: true }, 'active'],
    ['Stop', { turn_id: 'another' }, 'active'],
    ['Interrupt', {}, 'idle'],
    ['SessionEnd', {}, 'done'],
  ])('read %s %j as %s', async (event, more, state) => {
    expect(await unseen('codex/allowed-command/running', hook(event, 500, more))).toMatchObject({ state });
  });

  test('yield to a newer record, as after Esc', async () => {
    const asked = hook('PermissionRequest', -500, { tool_name: 'Bash', tool_input: { command: 'sh publish.sh' } });
    expect(await unseen('codex/approval-denied/denied', asked)).toMatchObject({ state: 'idle' });
  });

  test('do not keep a killed session alive', async () => {
    expect(await unseen(PENDING, hook('PermissionRequest', 40, MIGRATE), later(3_600_000))).toMatchObject({
      state: 'done',
    });
  });
});

describe('a hook that saw a request', () => {
  test('yields to a process that has started, and to a kill', async () => {
    const asked = hook('PermissionRequest', 40, MIGRATE);
    expect(await rowAt(APPROVED, noTmux, asked)).toMatchObject({ state: 'active' });
    expect(await rowAt('codex/killed-waiting/killed', asked)).toMatchObject({ state: 'done' });
  });

  test.each([[], [noProcesses]])('means nothing where the automatic reviewer answers', async (...changes) => {
    const reviewed = rewrite('"approvals_reviewer":"user"', '"approvals_reviewer":"auto_review"');
    expect(
      await rowAt(PENDING, noTmux, reviewed, hook('PermissionRequest', 40, MIGRATE), later(60_000), ...changes),
    ).toMatchObject({ state: 'active' });
  });
});

describe('the screen', () => {
  test('shows no dialog where a reply only quotes one', () => {
    const quoted =
      '• It says:\n  Would you like to run this?\n› 1. Yes\n  Press enter to confirm\n────\n› Ask Codex\n────\n  GPT · ~/shop\n  ? for shortcuts';
    expect(readScreen(quoted)).toBe('plain');
  });

  test.each(['Press t to trust all; enter to review hooks; esc to close', 'Press t to trust; esc to go back'])(
    'shows a list of hooks to review when it ends in %j',
    (keys) => {
      expect(readScreen(`Hooks\n⚠ 1 hook needs review before it can run.\n\n${keys}\n`)).toBe('review its hooks');
    },
  );

  test.each([
    ['⠴ Fix the cart | shop', true],
    ['[ ! ] Action Required | Fix the cart | shop', true],
    ['Fix the c... | shop', true],
    ['Fix the cart again | shop', false],
  ])('titled %j names the thread: %s', (title, named) => {
    expect(titleHolds(title, 'Fix the cart')).toBe(named);
  });
});
