import { expect, test, vi } from 'vitest';
import { MemorySource } from '../../../src/machine/source/memory.ts';
import { replay } from '../../support/replay.ts';

const MINUTE = 60_000;
const PENDING = 'claude/bash-permission/pending';
const agentOf = (moment) => moment.processes.find(({ argv }) => argv[0] === 'claude');
const statusFileOf = (moment) => moment.files.find(({ path }) => /sessions\/\d+\.json$/.test(path));
const dropStatusFile = (moment) => moment.files.splice(moment.files.indexOf(statusFileOf(moment)), 1);
function changeStatus(moment, changes) {
  const file = statusFileOf(moment);
  file.content = JSON.stringify({ ...JSON.parse(file.content), ...changes });
}

test.for(['allowed-command', 'read-only-command'])('%s is active however long it is silent', async (scenario) => {
  const rows = await replay(`claude/${scenario}/running`, (moment) => (moment.now += 90 * MINUTE));
  expect(rows).toMatchObject([{ state: 'active', certain: true, needs: null }]);
});

test('a status file that is days old holds while its process lives', async () => {
  const rows = await replay(PENDING, (moment) => (moment.now += 9 * 24 * 60 * MINUTE));
  expect(rows).toMatchObject([{ state: 'waiting', certain: true }]);
});

test('a session is done when another process has its pid', async () => {
  const rows = await replay(PENDING, (moment) =>
    Object.assign(agentOf(moment), { argv: ['sleep', '9'], startTicks: '99999999' }),
  );
  expect(rows).toMatchObject([{ state: 'done', pid: null }]);
});

test.for([
  [0, 'waiting'],
  [-MINUTE, 'done'],
])('with a start time as macOS gives it, off by %i ms, the session is %s', async ([error, state]) => {
  const rows = await replay(PENDING, (moment) => {
    const agent = agentOf(moment);
    delete agent.startTicks;
    agent.argv = ['renamed'];
    const [weekday, day, month, year, time] = new Date(agent.startedAt + error)
      .toUTCString()
      .replace(',', '')
      .split(' ');
    changeStatus(moment, { procStart: `${weekday} ${month} ${day} ${time} ${year}`, pidDomain: undefined });
  });
  expect(rows).toMatchObject([{ state }]);
});

test("a container's process is found under its outer pid", async () => {
  const rows = await replay(PENDING, (moment) => (agentOf(moment).pid = 4321));
  expect(rows).toMatchObject([{ state: 'waiting', certain: true, pid: 4321 }]);
});

test.for([{ pidNamespace: 'pid:[1]' }, { machineId: 'another' }])(
  'a status from another %o is believed for a while',
  async (here) => {
    const elsewhere = (later) => (moment) => Object.assign(moment, here, { processes: [], now: moment.now + later });
    expect(await replay(PENDING, elsewhere(0))).toMatchObject([{ state: 'waiting', certain: false }]);
    expect(await replay(PENDING, elsewhere(60 * MINUTE))).toMatchObject([{ state: 'done' }]);
  },
);

test('a copied home with no status files falls back on the transcript', async () => {
  const rows = await replay('claude/slow-model/silent', (moment) => {
    dropStatusFile(moment);
    Object.assign(moment, { processes: [], folders: [] });
  });
  expect(rows).toMatchObject([{ state: 'active', pid: null }]);
});

test('a key file is never read', async () => {
  const read = vi.spyOn(MemorySource.prototype, 'read');
  await replay(PENDING, (moment) => {
    const file = statusFileOf(moment);
    moment.files.push({ ...file, path: file.path.replace('.json', '.ab12.key') });
  });
  const paths = read.mock.calls.flatMap(([ranges]) => ranges.map(({ path }) => path));
  read.mockRestore();
  expect(paths.filter((path) => path.includes('/sessions/'))).toEqual([expect.stringMatching(/\d\.json$/)]);
});

test('two agents in one folder each have their own process and pane', async () => {
  const [first, second] = await replay('claude/two-in-one-folder/both-open');
  expect(first.pid).not.toBe(second.pid);
  expect(first.pane).not.toEqual(second.pane);
});

test('of two subagents, only the one that asks is waiting', async () => {
  const [{ subagents }] = await replay('claude/odd-two-subagents/second-asks');
  expect(subagents.map(({ state }) => state).sort()).toEqual(['active', 'waiting']);
});

test.for(['sh audit.sh', 'sh crawl.sh'])(
  'of two calls that ask at once, the one in the dialog is named: %s',
  async (shown) => {
    const [{ needs }] = await replay('claude/odd-two-subagents/first-asks', ({ panes: [pane] }) => {
      pane.text = pane.text.replace(/sh (audit|crawl)\.sh/g, shown);
    });
    expect(needs).toContain(shown);
  },
);

test('a nested subagent sits under the one that started it', async () => {
  const inner = { title: 'Count the licences', state: 'waiting' };
  const rows = await replay('claude/odd-nested-subagent/grandchild-asks');
  expect(rows).toMatchObject([{ subagents: [{ title: 'Audit the dependencies', subagents: [inner] }] }]);
});

test.for(['subagent-background/child-finished', 'odd-subagent-interrupted/interrupted'])(
  'at %s the subagent is done',
  async (name) => {
    expect(await replay(`claude/${name}`)).toMatchObject([{ state: 'idle', subagents: [{ state: 'done' }] }]);
  },
);

test('a dialog that is about no call is named, and no call is blamed', async () => {
  const [row] = await replay('claude/read-only-command/running', (moment) =>
    changeStatus(moment, { status: 'waiting', waitingFor: 'sandbox request' }),
  );
  expect(row).toMatchObject({ state: 'waiting', needs: expect.stringContaining('sandbox request') });
});

test('a login prompt is waiting', async () => {
  const rows = await replay(
    'claude/odd-trust-prompt/asked',
    (moment) => (moment.panes[0].text = 'Select login method:'),
  );
  expect(rows).toMatchObject([{ state: 'waiting', certain: true, needs: expect.stringContaining('log in') }]);
});

test('a background job that found no spare process, and so has a plain command line, is still one row', async () => {
  const rows = await replay('claude/watched-backgrounded/working', (moment) => {
    for (const job of moment.processes.filter(({ argv, tty }) => tty && argv[0] === 'claude bg-spare'))
      job.argv = ['claude', '--session-id', `${job.pid}`];
  });
  expect(rows.map(({ state }) => state)).toEqual(['active', 'done']);
});

test('outside tmux, a start-up dialog can only be suspected', async () => {
  expect(await replay('claude/odd-trust-prompt-outside-tmux/asked')).toMatchObject([
    { state: 'waiting', certain: false },
  ]);
});

test.for([
  { name: 'pending', state: 'waiting', certain: false },
  { name: 'approved', state: 'active' },
  { name: 'finished', state: 'idle' },
])(
  'an older version with no status file and no pane is known by its folder and its children: $name',
  async ({ name, ...truth }) => {
    const rows = await replay(`claude/odd-older-version/${name}`, (moment) => {
      dropStatusFile(moment);
      delete moment.panes;
      moment.now += MINUTE;
    });
    expect(rows).toMatchObject([{ ...truth, pid: expect.any(Number) }]);
  },
);
