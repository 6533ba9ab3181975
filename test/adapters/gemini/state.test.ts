import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { replay } from '../../support/replay.ts';

const at = async (name, alter) => (await replay(`gemini/${name}`, alter))[0];
const transcriptOf = (moment) => moment.files.find(({ path }) => /chats\/session-/.test(path));
const workerOf = (moment) => moment.processes.find(({ argv }) => argv[1]?.startsWith('--max-old-space-size'));
const lastWriteOf = (moment) => transcriptOf(moment).modifiedAt;

function outsideTmux(moment, seconds = 2) {
  delete moment.panes;
  moment.now += seconds * 1000;
}

function addChild(moment, argv, startedAt) {
  moment.processes.push({ pid: 9000, parentPid: workerOf(moment).pid, argv, startedAt });
}

describe('outside tmux', () => {
  test.for([
    ['bash-permission/pending', { state: 'waiting', certain: true, needs: 'run sh migrate.sh' }],
    ['bash-permission/approved', { state: 'active', doing: 'running sh migrate.sh' }],
    ['question/asked', { state: 'waiting', certain: true }],
    ['edit-denied/pending', { state: 'waiting', certain: false, needs: 'edit prices.toml' }],
    ['batch/first', { state: 'waiting', certain: false }],
    ['batch/quiet-command', { state: 'active', doing: 'running sh deploy.sh' }],
    ['subagent/child-pending', { state: 'waiting', certain: true, needs: 'run sh crawl.sh' }],
    ['subagent/child-running', { state: 'active' }],
    ['slow-model/silent', { state: 'active' }],
    ['first-run/trust', { state: 'waiting', certain: false, needs: 'trust this folder' }],
    ['first-run/login', { state: 'waiting', certain: false, needs: 'sign in' }],
    ['plain-turn/opened', { state: 'idle' }],
    ['killed-waiting/continued', { state: 'idle' }],
  ])('%s', async ([name, row]) => {
    expect(await at(name, outsideTmux)).toMatchObject(row);
  });

  test('the same command, left in the background by an earlier turn, hides no request', async () => {
    const row = await at('bash-permission/pending', (moment) => {
      addChild(moment, ['bash', '-c', 'sh migrate.sh'], lastWriteOf(moment) - 5000);
      outsideTmux(moment);
    });
    expect(row.state).toBe('waiting');
  });

  test('a hook that holds up a call is no request', async () => {
    const row = await at('bash-permission/pending', (moment) => {
      addChild(moment, ['bash', '-c', './check-policy'], lastWriteOf(moment) + 50);
      outsideTmux(moment);
    });
    expect(row.state).toBe('active');
  });

  test('in a sandbox a command cannot be seen, so its absence proves nothing', async () => {
    const row = await at('bash-permission/pending', (moment) => {
      addChild(moment, ['docker', 'run'], workerOf(moment).startedAt);
      outsideTmux(moment);
    });
    expect(row).toMatchObject({ state: 'waiting', certain: false });
  });
});

describe('in tmux', () => {
  test("an earlier request's title and dialog say nothing of a call that was just written", async () => {
    const row = await at('bash-permission/pending', (moment) => (moment.now = lastWriteOf(moment) + 50));
    expect(row.state).toBe('active');
  });

  test('a reply is not the end of the turn until its calls have had time to be written', async () => {
    const row = await at('plain-turn/idle', (moment) => (moment.now = lastWriteOf(moment) + 5));
    expect(row.state).toBe('active');
  });

  test.for([
    ['bash-permission/pending', 'waiting'],
    ['question/asked', 'waiting'],
    ['bash-permission/approved', 'active'],
    ['bash-permission/finished', 'idle'],
  ])('with a title that never changes, %s is %s', async ([name, state]) => {
    expect(await at(name, (moment) => (moment.panes[0].title = 'Gemini CLI (shop)'))).toMatchObject({
      state,
      certain: true,
    });
  });

  test('a quiet command that cannot be seen in the process table is still not a request', async () => {
    const row = await at('batch/quiet-command', (moment) => {
      moment.processes = moment.processes.filter(({ parentPid }) => parentPid !== workerOf(moment).pid);
    });
    expect(row.state).toBe('active');
  });

  test('a dialog that has scrolled into the history asks nothing', async () => {
    const row = await at('usage-limit/dialog', (moment) => (moment.panes[0].text += '\n > Type your message\n'));
    expect(row.state).toBe('active');
  });

  test('a turn that ended with no record is over once the title says so', async () => {
    const row = await at('slow-model/silent', (moment) => {
      moment.panes[0].title = '◇  Ready (shop)';
      moment.now += 2000;
    });
    expect(row.state).toBe('idle');
  });

  test('an agent at its trust prompt waits even before it has a transcript', async () => {
    const rows = await replay('gemini/first-run/trust', (moment) => (moment.files = []));
    expect(rows).toMatchObject([{ state: 'waiting', needs: 'trust this folder', cwd: '/home/dev/shop' }]);
  });
});

describe('a version that writes a call only once it is over', () => {
  function older(moment) {
    const log = readFileSync(new URL('../../../fixtures/gemini/older-log-hides-calls.jsonl', import.meta.url), 'utf8');
    transcriptOf(moment).content = log.replaceAll(/2026-06-01T[^"]+/g, new Date(lastWriteOf(moment)).toISOString());
  }

  test('names the request from its dialog', async () => {
    expect(await at('bash-permission/pending', older)).toMatchObject({
      state: 'waiting',
      certain: true,
      needs: 'Shell sh migrate.sh',
    });
  });

  test('may be waiting after a long silence outside tmux', async () => {
    const row = await at('bash-permission/pending', (moment) => [older(moment), outsideTmux(moment, 60)]);
    expect(row).toMatchObject({ state: 'waiting', certain: false });
  });
});

describe('whose session it is', () => {
  test('two agents in one folder have their own pid and pane', async () => {
    const rows = await replay('gemini/two-in-one-folder/both-open');
    const [builder, publisher] = ['Build', 'Publish'].map((word) =>
      rows.find(({ last_user }) => last_user.startsWith(word)),
    );
    expect(builder.pid).toBeLessThan(publisher.pid);
    expect(builder.pane).not.toEqual(publisher.pane);
  });

  test('a session that has waited for a week is still shown', async () => {
    const rows = await replay('gemini/resume/pending', (moment) => (moment.now += 7 * 86_400_000));
    expect(rows).toMatchObject([{ state: 'waiting', last_user: 'Rename it everywhere' }]);
  });

  test('a compression in mid-turn does not end the turn, even before its summary is written', async () => {
    const row = await at('slow-model/silent', (moment) => {
      transcriptOf(moment).content += '{"$set":{"sessionId":"same"}}\n';
      transcriptOf(moment).modifiedAt = moment.now;
    });
    expect(row.state).toBe('active');
  });

  test('a fork that has not yet become its command does not take the place of the worker', async () => {
    const rows = await replay('gemini/plain-turn/idle', (moment) =>
      addChild(moment, workerOf(moment).argv, moment.now - 10),
    );
    expect(rows).toMatchObject([{ state: 'idle', last_user: 'Explain the checkout flow' }]);
  });

  test('a launch in which nothing was typed leaves no row', async () => {
    expect(
      await replay('gemini/plain-turn/opened', (moment) => (moment.processes = moment.processes.slice(0, 1))),
    ).toEqual([]);
  });

  test('a subagent that was cut short does not keep its parent at work', async () => {
    const row = await at('subagent/child-pending', (moment) => {
      const cancelled = {
        id: 'c',
        timestamp: new Date(moment.now).toISOString(),
        type: 'info',
        content: 'Request cancelled.',
      };
      transcriptOf(moment).content += `${JSON.stringify(cancelled)}\n`;
    });
    expect(row).toMatchObject({ state: 'idle', subagents: [{ state: 'done' }] });
  });

  test('with no process to be seen, an open call is in doubt after a while', async () => {
    const hidden = (seconds) => (moment) => [delete moment.processes, outsideTmux(moment, seconds)];
    expect(await at('bash-permission/pending', hidden(0))).toMatchObject({ state: 'active' });
    expect(await at('bash-permission/pending', hidden(60))).toMatchObject({ state: 'waiting', certain: false });
  });

  test('a missing process proves nothing of a session that was written in another home', async () => {
    const row = await at('killed-waiting/killed', (moment) => {
      const said = "The project's temporary directory is: /Users/dev/.gemini/tmp/shop";
      transcriptOf(moment).content = transcriptOf(moment).content.replace('[cut]', said);
    });
    expect(row).toMatchObject({ state: 'active', evidence: expect.stringContaining('another home') });
  });
});
