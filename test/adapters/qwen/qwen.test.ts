import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { adapters } from '../../../src/adapters/index.ts';
import { createWorld } from '../../cli/world.ts';
import { jsonLines, rowsOn, sourceWith } from '../../support/fleet.ts';
import { loadMoment, momentNames, replay } from '../../support/replay.ts';

const TRANSCRIPT = '.qwen/projects/-shop/chats/s1.jsonl';
const withoutTmux = (moment) => delete moment.panes;
const prompt = (text, more) => ({ type: 'user', provenance: 'real_user', message: { parts: [{ text }] }, ...more });
const telemetry = (uiEvent) => ({ type: 'system', subtype: 'ui_telemetry', systemPayload: { uiEvent } });
const rowOf = async (...records) => (await rowsOn(sourceWith({ [TRANSCRIPT]: jsonLines(records) })))[0];

test("a session and its subagent together have the tokens that Qwen's own telemetry counted", async () => {
  const name = 'qwen/subagent/child-finished';
  const { content } = loadMoment(name).files.find(({ path }) => /chats\/[^.]+\.jsonl$/.test(path));
  const counted = (field) =>
    [...content.matchAll(new RegExp(`"${field}":(\\d+)`, 'g'))].reduce((sum, [, count]) => sum + Number(count), 0);
  const [
    {
      tokens,
      subagents: [child],
    },
  ] = await replay(name);
  expect(child).toMatchObject({ model: 'mock-1', tokens: { output: 80 } });
  expect(tokens.input + child.tokens.input).toBe(counted('input_token_count'));
  expect(tokens.output + child.tokens.output).toBe(counted('output_token_count'));
});

test("a side request's failure is not the turn's", async () => {
  const failure = (prompt_id) =>
    telemetry({ 'event.name': 'qwen-code.api_error', prompt_id, error_message: 'Too many' });
  expect(await rowOf(prompt('Go'), failure('prompt_suggestion'))).toMatchObject({ error: null });
  expect(await rowOf(prompt('Go'), failure('s1########0'))).toMatchObject({ error: 'Too many' });
});

test("a timer's prompt is not the user's, and nor are the files that a prompt pulled in", async () => {
  const typed = prompt('file contents', { systemPayload: { displayText: 'Review @a.ts' } });
  expect(await rowOf(typed, prompt('Check again', { provenance: 'system', subtype: 'cron' }))).toMatchObject({
    last_user: 'Review @a.ts',
  });
});

test('a request is certain in a pane, whatever its title, and a maybe without one', async () => {
  const name = 'qwen/approval-given/pending';
  const plainTitle = ({ panes: [pane] }) => (pane.title = 'Qwen - shop');
  expect(await replay(name, plainTitle)).toMatchObject([{ state: 'waiting', certain: true }]);
  expect(await replay(name, withoutTmux)).toMatchObject([{ state: 'waiting', certain: false }]);
});

test('a request that the transcript does not have yet is read from the pane', async () => {
  const trailing = ({ files }) => {
    for (const file of files) file.content = file.content.replace(/^.*"functionCall".*\n/m, '');
  };
  expect(await replay('qwen/approval-given/pending', trailing)).toMatchObject([
    { state: 'waiting', needs: expect.stringContaining('sh migrate.sh') },
  ]);
});

test('no snapshot holds the token of a pid file', () => {
  const moments = momentNames().filter((name) => name.startsWith('qwen/'));
  const pidFiles = moments.flatMap((name) =>
    loadMoment(name).files.filter(({ path }) => /sessions\/\d+\.json$/.test(path)),
  );
  expect([...new Set(pidFiles.map(({ content }) => JSON.parse(content).ipcToken))]).toEqual(['[cut]']);
});

test('the token reaches no output, cache or log, even from a torn file', async () => {
  const token = 'c0ffee'.repeat(10);
  const world = createWorld();
  const log = { FLEETWATCH_LOG: join(world.home, 'debug.log') };
  const agent = spawn(process.execPath, [world.write('bin/qwen', 'setInterval(() => {}, 1000);')], { env: world.env });
  onTestFinished(() => void agent.kill());
  const pidFile = JSON.stringify({ pid: agent.pid, sessionId: 's1', ipcToken: token });
  world.write(TRANSCRIPT, jsonLines([prompt('Go', { timestamp: new Date().toISOString(), cwd: '/shop' })]));
  const secrets = [
    world.write(`.qwen/sessions/${agent.pid}.json`, pidFile),
    world.write('.qwen/sessions/1.json', pidFile.slice(0, -1)),
  ];

  const commands = [
    ['--json'],
    ['--once'],
    ['show', 's1'],
    ['status'],
    ['doctor'],
    ['audit'],
    ['export', 's1', '--no-redact'],
  ];
  const runs = await Promise.all(commands.map((args) => world.run(args, log)));
  expect(JSON.parse(runs[0].stdout)).toMatchObject([{ pid: agent.pid }]);
  expect(JSON.stringify(runs)).not.toContain(token);
  const files = readdirSync(world.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  expect(paths.filter((path) => readFileSync(path).includes(token)).sort()).toEqual(secrets.sort());
});

test('only a turn that left its pid file behind has crashed', async () => {
  const kill = (moment) => (moment.processes = []);
  const quit = (moment) =>
    Object.assign(moment, { processes: [], files: moment.files.filter(({ path }) => !path.includes('/sessions/')) });
  expect(await replay('qwen/approval-given/pending', kill)).toMatchObject([{ concerns: [{ kind: 'crashed' }] }]);
  expect(await replay('qwen/approval-given/pending', quit)).toMatchObject([{ state: 'done', concerns: [] }]);
});

test("a file that the user names is not taken for Claude Code's", () => {
  const record = prompt('Go', { sessionId: 's1' });
  expect(adapters.filter((adapter) => adapter.recognises(record)).map(({ vendor }) => vendor)).toEqual(['qwen']);
});
