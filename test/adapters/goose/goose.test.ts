import { expect, onTestFinished, test, vi } from 'vitest';
import { watchFleet } from '../../../src/fleet/open.ts';
import { toRows } from '../../../src/session/row.ts';
import { optionsFor, rowsOn, sourceWith } from '../../support/fleet.ts';
import { databaseOf } from '../../support/sqlite.ts';

const PATH = '.local/share/goose/sessions/sessions.db';
/** As older versions have it: no ledger, and no parent. */
const OLDER = `
  CREATE TABLE sessions (id, name, working_dir, created_at, updated_at, extension_data, total_tokens, accumulated_input_tokens, accumulated_output_tokens, model_config_json);
  CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id, role, content_json, created_timestamp, metadata_json);
  INSERT INTO sessions VALUES ('20261201_1', 'Cart', '/home/dev/shop', '2026-12-01 10:00:00', '2026-12-01 10:05:00', '{}', 20000, 30000, 500, '{"model_name":"claude-haiku-4-5"}');
  INSERT INTO sessions VALUES ('20261201_2', 'CLI Session', '/home/dev/shop', '2026-12-01 10:00:00', '2026-12-01 10:00:00', '{}', NULL, NULL, NULL, NULL);`;
const message = (role, content, metadata = {}) =>
  `INSERT INTO messages VALUES (NULL, '20261201_1', '${role}', '${JSON.stringify([content])}', unixepoch('2026-12-01 10:01:00'), '${JSON.stringify(metadata)}');`;
const text = (role, words, metadata?) => message(role, { type: 'text', text: words }, metadata);
const view = { name: 'developer__text_editor', arguments: { command: 'view', path: 'cart.js' } };
const TURN = [
  text('user', 'Review the cart'),
  text('user', '<turn-context>x</turn-context>', { userVisible: false }),
  message('assistant', { type: 'toolRequest', id: 'a', toolCall: { value: view } }),
  message('user', { type: 'toolResponse', id: 'a', toolResult: { status: 'success', value: [{ text: 'code' }] } }),
  text('assistant', 'It is sound.'),
].join('');

test('an older database gives its session, and a start with no prompt gives none', async () => {
  expect(await rowsOn(sourceWith({ [PATH]: await databaseOf(OLDER + TURN) }))).toMatchObject([
    {
      title: 'Cart',
      last_user: 'Review the cart',
      last_agent: 'It is sound.',
      hotspots: [{ path: '/home/dev/shop/cart.js', bytes: 4 }],
      tokens: { input: 30_000, output: 500 },
      context_percent: 10,
      cost_usd: 0.0325,
    },
  ]);
});

test('a compaction, which inserts every message again, counts none twice', async () => {
  const source = sourceWith({ [PATH]: await databaseOf(OLDER + TURN) });
  const fleet = watchFleet(optionsFor(source));
  onTestFinished(() => fleet.close());
  await fleet.settled();
  const compaction = [
    `DELETE FROM messages; ${TURN} UPDATE sessions SET total_tokens = 2000 WHERE name = 'Cart';`,
    text('assistant', 'Your context was compacted.', { userVisible: false }),
    text('user', '/compact', { agentVisible: false }),
    text('assistant', 'Compaction complete', { agentVisible: false }),
  ];
  source.write(`${source.machine.home}/${PATH}`, await databaseOf(OLDER + TURN + compaction.join('')), Date.now() + 5);
  await vi.waitUntil(() => fleet.state().sessions[0].session.compactions === 1, { timeout: 30_000 });
  expect(toRows(fleet.state().sessions)).toMatchObject([
    {
      last_user: 'Review the cart',
      last_agent: 'It is sound.',
      hotspots: [{ reads: 1 }],
      tokens: { input: 30_000 },
      context_percent: 1,
    },
  ]);
});
