import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadFleet, watchFleet } from '../../../src/fleet/open.ts';
import { toRows } from '../../../src/session/row.ts';
import { createWorld } from '../../cli/world.ts';
import { jsonLines, optionsFor, sourceWith, statesOn } from '../../support/fleet.ts';
import { openCodeSession, SCHEMA } from '../../support/opencode.mjs';
import { claude } from '../../support/records.ts';
import { replay } from '../../support/replay.ts';
import { databaseOf } from '../../support/sqlite.ts';

const PATH = '.local/share/opencode/opencode.db';
const PATIENTLY = { timeout: 30_000, interval: 10 };
const sourceOf = async (...changes) => sourceWith({ [PATH]: await databaseOf(SCHEMA + changes.flat().join('')) });

function busySession() {
  const session = openCodeSession('ses_a');
  const todos = [{ content: 'Ship', status: 'in_progress' }];
  return [
    session.create,
    session.prompt('Fix the cart'),
    session.prompt('Called the Read tool', { synthetic: true }),
    session.step({
      tool: 'read',
      input: { filePath: 'cart.js', offset: 10, limit: 5 },
      result: { output: 'five lines' },
    }),
    session.step({ tool: 'bash', input: { command: 'npm test' }, result: { metadata: { exit: 3 } } }),
    session.step({ tool: 'invalid' }),
    session.step({ tool: 'todowrite', input: { todos } }),
    session.step({ tool: 'edit', input: { filePath: 'cart.js', oldString: 'a', newString: 'b' } }),
    session.step({ text: 'Fixed.', cost: 0 }),
  ].flat();
}

test('a session gives its words, calls, plan, tokens and cost', async () => {
  const states = await statesOn(await sourceOf(busySession()));
  expect(toRows(states)).toMatchObject([
    {
      vendor: 'opencode',
      last_user: 'Fix the cart',
      last_agent: 'Fixed.',
      todos: [{ text: 'Ship', status: 'in_progress' }],
      hotspots: [{ path: '/home/dev/shop/cart.js', reads: 1, partial: 1, bytes: 10 }],
      tokens: { input: 7200, cached: 4800, output: 240, reasoning: 60 },
      // Five requests at the agent's own figure, and one that it left at 0 from the list.
      cost_usd: 0.05204,
    },
  ]);
  const outcomes = states[0].session.timeline.flatMap(({ call }) => call?.outcome ?? []);
  expect(outcomes).toEqual(['ok', 'failed', 'failed', 'ok', 'ok']);
});

test('a watcher that sees each row at every stage agrees with a fresh look, after an undo too', async () => {
  const changes = [...busySession(), 'DELETE FROM message WHERE id = (SELECT max(id) FROM message);'];
  const source = await sourceOf();
  const fleet = watchFleet(optionsFor(source));
  onTestFinished(() => fleet.close());
  await fleet.settled();
  const summary = (states) =>
    states.map(({ session: { timeline, usage, todos, turn, openCalls } }) => ({
      entries: timeline.map(({ text, call }) => `${text} ${call?.outcome}`),
      open: openCalls.map(({ stage }) => stage),
      phase: turn?.phase,
      usage,
      todos,
    }));
  for (let count = 1; count <= changes.length; count++) {
    const bytes = await databaseOf(SCHEMA + changes.slice(0, count).join(''));
    source.write(`${source.machine.home}/${PATH}`, bytes, Date.now() + count);
    const fresh = summary(await statesOn(sourceWith({ [PATH]: bytes })));
    await vi.waitFor(() => expect(summary(fleet.state().sessions)).toEqual(fresh), PATIENTLY);
  }
});

test('a long session is read whole, and a fork counts only its own requests', async () => {
  const session = openCodeSession('ses_a', { at: 1000 });
  const turns = Array.from({ length: 130 }, (_, at) => [
    session.prompt(`Question ${at}`),
    ...session.step({ text: 'Yes' }),
  ]).flat();
  const [whole] = toRows(await statesOn(await sourceOf(session.create, turns)));
  expect(whole).toMatchObject({ last_user: 'Question 129', tokens: { input: 130 * 1200 } });
  const forkedAt = "UPDATE session SET time_created = (SELECT max(data ->> '$.time.created') FROM message);";
  const [fork] = toRows(await statesOn(await sourceOf(session.create, turns, forkedAt)));
  expect(fork).toMatchObject({ last_user: 'Question 129', tokens: { input: 1200 } });
});

test.each([
  [
    'no database',
    async () => 'just some text, long enough to pass for a header'.repeat(9),
    'it is not an SQLite database',
  ],
  ['cut short', async () => (await databaseOf(SCHEMA + busySession().join(''))).subarray(0, 9000), 'it is damaged'],
  ['half migrated', () => databaseOf(`${SCHEMA} DROP TABLE message;`), 'it has no table message'],
  [
    'newer',
    () => databaseOf(`${SCHEMA} ALTER TABLE session RENAME time_updated TO changed;`),
    'it has no column time_updated',
  ],
  ['not yet filled', async () => '', undefined],
])('a database that is %s costs its vendor a warning and nothing else', async (_name, content, warning) => {
  const fleet = await loadFleet(
    optionsFor(sourceWith({ [PATH]: await content(), [claude.path]: jsonLines(claude.prompt('Go')) })),
  );
  fleet.close();
  const { sessions, hosts } = fleet.state();
  expect(sessions.map(({ vendor }) => vendor)).toEqual(['claude']);
  const warnings = hosts[0].homes.flatMap((home) => home.warning ?? []);
  const reasons = warnings.map((text) => /opencode\.db cannot be read: (it [\w ]+\w)/.exec(text)?.[1]);
  expect(reasons).toEqual(warning ? [warning] : []);
});

test('the built command reads a database, lets no login token out, and loads no engine while it is unchanged', async () => {
  const { home, write, run } = createWorld();
  const secret = 'login-token-4f9a';
  write(PATH, await databaseOf(`${SCHEMA} INSERT INTO account VALUES ('a', '${secret}'); ${busySession().join('')}`));
  const env = { FLEETWATCH_LOG: join(home, '.cache/debug.log') };
  write('.cache/debug.log', '');
  const commands = [['--json'], ['show', 'ses_a'], ['export', 'ses_a', '--no-redact'], ['audit', '--json'], ['doctor']];
  const outputs = [];
  for (const command of commands) outputs.push(await run(command, env));
  expect(outputs.map(({ stderr }) => stderr).join('')).toBe('');
  for (const { stdout } of outputs.slice(0, 3)) expect(stdout).toContain('Fix the cart');
  expect(outputs[4].stdout).toContain('opencode.db: 1 transcript');
  expect(JSON.parse(outputs[3].stdout).exec_calls).toBe(4);

  const kept = readdirSync(join(home, '.cache'), { recursive: true }).map((name) => join(home, '.cache', name));
  const texts = kept.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1'));
  expect(texts.some((text) => text.includes('Fix the cart'))).toBe(true);
  expect([...texts, ...outputs.map(({ stdout }) => stdout)].filter((text) => text.includes(secret))).toEqual([]);

  const noEngine = write('no-engine.cjs', 'delete globalThis.WebAssembly;');
  expect((await run(['--json'], { NODE_OPTIONS: `--require ${noEngine}` })).stdout).toContain('Fix the cart');
});

test('a session that the log has yet to name belongs to the process in its folder', async () => {
  const rows = await replay('opencode/slow-model/silent', ({ files }) => {
    const log = files.find(({ path }) => path.endsWith('.log'));
    log.content = log.content.replace(/^.*ses_.*\n/gm, '');
  });
  expect(rows).toMatchObject([{ state: 'active', last_user: 'Think hard about caching' }]);
});
