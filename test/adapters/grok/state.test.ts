import { describe, expect, test } from 'vitest';
import { replay } from '../../support/replay.ts';

const at = async (name, alter) => (await replay(`grok/${name}`, alter))[0];
const fileOf = (moment, name) => moment.files.find(({ path }) => path.endsWith(`/${name}`));
const grokOf = (moment) => moment.processes.find(({ argv }) => argv[0] === 'grok');
const outsideTmux = (moment) => delete moment.panes;

function dropLastLine(file) {
  file.content = file.content.replace(/.*\n$/, '');
}

describe('outside tmux', () => {
  test.for([
    ['bash-permission/pending', { state: 'waiting', certain: true, needs: 'run sh migrate.sh' }],
    ['bash-permission/approved', { state: 'active', doing: 'running sh migrate.sh' }],
    ['question/asked', { state: 'waiting', certain: true }],
    ['subagent/child-pending', { state: 'waiting', certain: true, needs: 'run sh crawl.sh' }],
    ['slow-model/taken-back', { state: 'idle' }],
    ['trust-prompt/asked', { state: 'waiting', certain: false }],
    ['auto-review/reviewing', { state: 'active' }],
    ['auto-review/passed-on', { state: 'waiting', certain: false }],
  ])('%s', async ([name, row]) => {
    const later = (moment) => [outsideTmux(moment), (moment.now += 5000)];
    expect(await at(name, later)).toMatchObject(row);
  });

  test('a reviewer that the settings turn on is not taken for a person', async () => {
    const row = await at('bash-permission/pending', (moment) => {
      outsideTmux(moment);
      fileOf(moment, 'config.toml').content = '[ui]\r\npermission_mode = "auto"\r\n';
    });
    expect(row.state).toBe('active');
  });
});

describe('however its files interleave', () => {
  test('a request that may yet be granted at once is not a wait', async () => {
    const row = await at(
      'bash-permission/pending',
      (moment) => (moment.now = fileOf(moment, 'events.jsonl').modifiedAt + 5),
    );
    expect(row.state).toBe('active');
  });

  test('a request that the transcript does not have yet is not pinned on an earlier call', async () => {
    const row = await at('batch/second', (moment) => {
      const transcript = fileOf(moment, 'updates.jsonl');
      transcript.content = transcript.content.replace(/.*deploy\.sh.*\n/g, '');
    });
    expect(row).toMatchObject({ state: 'waiting', needs: 'use run_terminal_command' });
  });

  test('a turn that only the transcript has ended is over', async () => {
    expect(await at('edit-denied/denied', (moment) => dropLastLine(fileOf(moment, 'events.jsonl')))).toMatchObject({
      state: 'idle',
    });
  });

  test('a session whose first record comes before the list of open sessions is neither over nor shown twice', async () => {
    const rows = await replay('grok/plain-turn/idle', (moment) => {
      fileOf(moment, 'active_sessions.json').content = '[]';
      grokOf(moment).openFiles = [];
      moment.now = fileOf(moment, 'updates.jsonl').modifiedAt + 50;
    });
    expect(rows).toMatchObject([{ state: 'idle', last_user: 'Explain the checkout flow' }]);
  });

  test('a turn that ends before its subagent has written anything leaves the session at work', async () => {
    const row = await at('subagent/child-pending', (moment) => {
      const child = JSON.parse(fileOf(moment, 'meta.json').content).child_session_id;
      moment.files = moment.files.filter(({ path }) => !path.includes(`%2Fshop/${child}`));
      moment.now = fileOf(moment, 'updates.jsonl').modifiedAt + 50;
    });
    expect(row).toMatchObject({ state: 'active', subagents: [] });
  });

  test('a question that only the log has answered is not a wait', async () => {
    expect(await at('question/answered')).toMatchObject({ state: 'active', doing: 'thinking' });
  });
});

test('a request stays certain while the title blinks', async () => {
  expect(await at('bash-permission/pending', (moment) => (moment.panes[0].title = 'grok'))).toMatchObject({
    state: 'waiting',
    certain: true,
  });
});

test('a plan is named by its file', async () => {
  const row = await at('plan-approval/proposed', (moment) => {
    const { path, modifiedAt } = fileOf(moment, 'updates.jsonl');
    moment.files.push({ path: path.replace('updates.jsonl', 'plan.md'), modifiedAt, content: '# Gift cards\n' });
  });
  expect(row.needs).toBe('approve the plan: Gift cards');
});

describe('whose session it is', () => {
  test('a newer process with the listed pid does not hold the session', async () => {
    const rows = await replay('grok/bash-permission/pending', (moment) => {
      moment.now += 60_000;
      Object.assign(grokOf(moment), { startedAt: moment.now - 1000, startTicks: undefined, openFiles: [] });
      outsideTmux(moment);
    });
    expect(rows).toMatchObject([{ state: 'idle', transcript: null }, { state: 'done' }]);
  });

  test('a session that has waited for a week is still shown', async () => {
    expect(await at('bash-permission/pending', (moment) => (moment.now += 7 * 86_400_000))).toMatchObject({
      state: 'waiting',
      needs: 'run sh migrate.sh',
    });
  });

  test("a subagent in another folder is found through its parent's transcript", async () => {
    const rows = await replay('grok/subagent/child-pending', (moment) => {
      const child = JSON.parse(fileOf(moment, 'meta.json').content).child_session_id;
      for (const file of moment.files) file.path = file.path.replace(`%2Fshop/${child}`, `%2Fworktree/${child}`);
    });
    expect(rows).toMatchObject([{ state: 'waiting', subagents: [{ state: 'waiting' }] }]);
  });

  test('with no process to be seen, a request is in doubt and a running command is not', async () => {
    const hidden = (moment) => [delete moment.processes, outsideTmux(moment), (moment.now += 60_000)];
    expect(await at('bash-permission/pending', hidden)).toMatchObject({ state: 'waiting', certain: false });
    expect(await at('bash-permission/approved', hidden)).toMatchObject({ state: 'active' });
  });

  test('a missing process proves nothing of a session that was written in another home', async () => {
    const row = await at('killed-waiting/killed', (moment) => {
      fileOf(moment, 'summary.json').content = '{"grok_home":"/Users/dev/.grok"}';
    });
    expect(row).toMatchObject({ state: 'waiting', certain: false });
  });
});
