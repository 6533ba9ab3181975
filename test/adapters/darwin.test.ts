// Recorded moments, altered to what a Mac would show in the cases where it differs most.
import { expect, test } from 'vitest';
import { showAsMac } from '../support/darwin/moment.ts';
import { replay } from '../support/replay.ts';

const statesOf = async (name, alter) =>
  (await replay(name, alter, showAsMac)).map(({ state, certain }) => [state, certain]);
const isCommand = ({ env }) => env?.CODEX_THREAD_ID !== undefined;
const isCodexTerminal = ({ argv, tty }) => tty && argv.some((word) => word.endsWith('codex')) && !argv.includes('-c');

/** What is left of a command once zsh has become its last program. */
const leaving = (argv) => (moment) => {
  const [first] = moment.processes.filter(isCommand);
  moment.processes = [...moment.processes.filter((process) => !isCommand(process)), { ...first, argv }];
};

test('an approved Codex command counts as running, though its environment and most of its text are gone', async () => {
  expect(await statesOf('codex/edge-outside-tmux/approved', leaving(['/bin/sh', 'other.sh']))).toEqual([
    ['active', true],
  ]);
});

test('one that leaves none of its words is no certain wait', async () => {
  const later = (moment) => (leaving(['tail', '-f'])(moment), (moment.now += 20_000));
  expect(await statesOf('codex/edge-outside-tmux/approved', later)).toEqual([['waiting', false]]);
});

test.each(['update the readme', 'review this', 'explain the --help text'])(
  'codex "%s" is a terminal',
  async (prompt) => {
    const typed = (moment) => moment.processes.filter(isCodexTerminal).forEach(({ argv }) => argv.push(prompt));
    expect(await statesOf('codex/edge-outside-tmux/pending', typed)).toEqual([['waiting', true]]);
  },
);

test('Gemini under --sandbox is read in the home that it has there', async () => {
  const sandboxed = (moment) => {
    const move = (path) => path.replace('/.gemini', '/.cache/.gemini');
    moment.folders = moment.folders.map(move);
    for (const file of moment.files) file.path = move(file.path);
    for (const process of moment.processes) process.env = { ...process.env, SANDBOX: 'sandbox-exec' };
  };
  expect(await statesOf('gemini/bash-permission/pending', sandboxed)).toEqual([['waiting', true]]);
});

const withSilentLsof = async (source, moment) => {
  await showAsMac(source, moment);
  source.runSlow = () => new Promise(() => {});
};

test.each(['goose/outside-tmux/pending', 'goose/api-error/failed'])(
  'until lsof answers, %s is in doubt',
  async (name) => {
    expect(await replay(name, undefined, withSilentLsof)).toMatchObject([{ certain: false }]);
  },
);

test.each(['codex/two-in-one-folder/newer-quit', 'gemini/two-in-one-folder/newer-killed'])(
  'until lsof answers, a closed session is not certainly open: %s',
  async (name) => {
    const withoutPwd = (moment) => moment.processes.forEach(({ env = {} }) => (env.PWD = '/elsewhere'));
    const rows = await replay(name, withoutPwd, withSilentLsof);
    expect(rows.find(({ last_user }) => last_user === 'Publish the package')).toMatchObject({ certain: false });
  },
);

test.each(['opencode/killed-waiting/killed', 'grok/bash-permission/approved', 'codex/command-approval/approved'])(
  'when ps has timed out, %s is in doubt',
  async (name) => {
    const withFailingPs = async (source, moment) => {
      await showAsMac(source, moment);
      const { answer } = source;
      source.answer = (command) => (command.includes('ps') ? { status: 124, stdout: '' } : answer(command));
    };
    expect(await replay(name, undefined, withFailingPs)).toMatchObject([{ certain: false }]);
  },
);

test('with no pane, a request that Goose had open may have been interrupted since', async () => {
  expect(await statesOf('goose/slow-model/silent', (moment) => delete moment.panes)).toEqual([['active', false]]);
});

test("a running Codex command's unmarked processes are not taken for the command that asks", async () => {
  const rows = await replay(
    'codex/edge-busy-cell/second-asks',
    (moment) => {
      const startedAt = moment.now - 100;
      for (const process of moment.processes.filter(isCommand)) process.startedAt = startedAt;
    },
    showAsMac,
  );
  expect(rows).toMatchObject([{ state: 'waiting', needs: 'run sh publish.sh' }]);
});

test('Gemini is found in its worktree though its folder was read before it moved there', async () => {
  const unmoved = (moment) => moment.processes.forEach((process) => (process.cwd = '/home/dev/shop'));
  expect(await statesOf('gemini/watched-worktree/pending', unmoved)).toEqual([['waiting', true]]);
});
