// Wrong states that people have reported against similar tools, each made from a recorded moment.
import { expect, test } from 'vitest';
import { replay } from '../../support/replay.ts';

const statusFileOf = ({ files }) => files.find(({ path }) => /sessions\/\d+\.json$/.test(path));
const transcriptsOf = ({ files }) => files.filter(({ path }) => /(projects|chats)\/.*\.jsonl$/.test(path));

function changeStatus(moment, changes) {
  const file = statusFileOf(moment);
  file.content = JSON.stringify({ ...JSON.parse(file.content), ...changes });
}

test('anthropics/claude-code#95439: the status file keeps the old id after /clear', async () => {
  const rows = await replay('claude/clear/pending', (moment) => {
    const old = transcriptsOf(moment).find(({ content }) => content.includes('Describe the old logo'));
    changeStatus(moment, { version: '2.1.204', sessionId: /([^/]+)\.jsonl$/.exec(old.path)[1] });
  });
  expect(rows).toMatchObject([
    { state: 'waiting', last_user: 'Draw a new logo', needs: 'run sh draw.sh' },
    { state: 'done', last_user: 'Describe the old logo' },
  ]);
});

test.for([
  ['gemini/bash-permission/pending', /\/gemini$/, '/.gemini-wrapped'],
  ['grok/bash-permission/pending', /^grok$/, '/nix/store/a1-grok/bin/grok-unwrapped'],
  ['codex/command-approval/pending', /\/codex$/, '/codex-unwrapped'],
  ['claude/odd-trust-prompt/asked', /^claude$/, '.claude-unwrapped'],
])('herdrdev/herdr#802: Nix renames the program, at %s', async ([name, from, to]) => {
  const rows = await replay(name, ({ processes }) => {
    for (const process of processes) process.argv = process.argv.map((word) => word.replace(from, to));
    expect(processes.some(({ argv }) => argv.some((word) => word.endsWith(to)))).toBe(true);
  });
  expect(rows).toMatchObject([{ state: 'waiting', certain: true }]);
});

test('herdrdev/herdr#2268: the dialog before a large session is resumed', async () => {
  const rows = await replay('claude/resume/reopened', ({ panes }) => {
    const choices =
      " ❯ 1. Resume from summary (recommended)\n   2. Resume full session as-is\n   3. Don't ask me again";
    for (const pane of panes) pane.text = `${choices}\n\n Enter to confirm · Esc to cancel\n\n`;
  });
  expect(rows).toMatchObject([{ state: 'waiting', needs: expect.stringContaining('resume') }]);
});

test('herdrdev/herdr#408: a thinking line that names no key, in a version with no status', async () => {
  const rows = await replay('claude/slow-model/silent', (moment) => {
    changeStatus(moment, { status: undefined });
    Object.assign(moment.panes[0], { title: 'claude', text: '✽ Transmuting… (2m 21s · ↓ 9.2k tokens)\n❯\n' });
  });
  expect(rows).toMatchObject([{ state: 'active', certain: true }]);
});

test.for(['claude/allowed-command/running', 'codex/allowed-command/running', 'gemini/slow-model/silent'])(
  'herdrdev/herdr#4064 and #979: prose that sounds like a request, and no spinner in the title, at %s',
  async (name) => {
    const rows = await replay(name, (moment) => {
      moment.now += 5 * 60_000;
      for (const pane of moment.panes)
        Object.assign(pane, { title: 'shop', text: `Would you like to open a pull request? If yes…\n${pane.text}` });
    });
    expect(rows).toMatchObject([{ state: 'active', certain: true }]);
  },
);

test.for(['claude', 'codex', 'grok'])('herdrdev/herdr#634: a spinner stays in the title of %s', async (vendor) => {
  const rows = await replay(`${vendor}/plain-turn/idle`, ({ panes }) => (panes[0].title = '⠂ Explain the flow'));
  expect(rows).toMatchObject([{ state: 'idle' }]);
});

test('herdrdev/herdr#3414: files of an older kind lie among the status files', async () => {
  const rows = await replay('claude/plain-turn/idle', (moment) => {
    const file = statusFileOf(moment);
    const content = JSON.stringify({ pid: JSON.parse(file.content).pid, session_id: 'gone', cwd: '/home/dev' });
    moment.files.push({ ...file, path: file.path.replace(/\d+\.json$/, 'pid-7.json'), content });
  });
  expect(rows).toMatchObject([{ state: 'idle' }]);
});

test('ingo-eichhorst/Irrlicht#660: a shell escape is written as a user message', async () => {
  const rows = await replay('gemini/plain-turn/idle', (moment) => {
    const content = [{ text: 'I ran the following shell command:\n```sh\nls\n```' }];
    const record = { id: 'escape', type: 'user', timestamp: new Date(moment.now - 500).toISOString(), content };
    transcriptsOf(moment)[0].content += `${JSON.stringify(record)}\n`;
  });
  expect(rows).toMatchObject([{ state: 'idle', last_user: 'Explain the checkout flow' }]);
});
