// Rollouts with few fields, as an older version or another tool writes them.
import { expect, test } from 'vitest';
import { jsonLines, rowsOn, sourceWith } from '../../support/fleet.ts';
import { answer, call, callsIn, event, eventsOf, item, meta, pathOf, ran, response, stamped } from './records.ts';

const said = (role, text) => response('message', { role, content: [{ text }] });
const wordsOf = (...records) => eventsOf([meta(), ...records]).flatMap(({ text }) => text ?? []);

test('messages count where no event repeats them, though there are events of other kinds', () => {
  const turn = (prompt, reply) => [
    event('task_started'),
    said('user', '<environment_context></environment_context>'),
    said('user', prompt),
    said('assistant', reply),
    event('task_complete'),
  ];
  expect(wordsOf(...turn('Go', 'Gone'), ...turn('Again', 'Done'))).toEqual(['Go', 'Gone', 'Again', 'Done']);
  expect(wordsOf(event('user_message', { message: 'Go' }), said('assistant', 'Gone'))).toEqual(['Go', 'Gone']);
});

test('a reply that is written twice counts once, in either order, and a later summary never', () => {
  const twice = [said('assistant', 'Gone'), event('agent_message', { message: 'Gone' })];
  for (const records of [twice, twice.toReversed()])
    expect(wordsOf(...records, said('assistant', 'Summary'))).toEqual(['Gone']);
});

test('with items but no marks of turns, the last word ends the turn', () => {
  const records = [meta({ history_mode: 'paginated' }), item('AgentMessage', { content: [{ text: 'Done.' }] })];
  expect(eventsOf(records).at(-1)).toMatchObject({ kind: 'turn', phase: 'completed' });
});

test('items with no id are calls of their own, and one with no status has not failed', () => {
  const records = [ran(undefined, 'ls', 0), ran(undefined, 'make', 2), item('CommandExecution', { command: 'pwd' })];
  expect(callsIn(eventsOf([meta(), ...records])).map(({ outcome }) => outcome)).toEqual(['ok', 'failed', 'ok']);
});

test('the wrapper of an exit code may be an object, not its text', () => {
  const records = [
    call('a', 'shell', { command: ['make'] }),
    answer('a', { output: 'no', metadata: { exit_code: 2 } }),
  ];
  expect(callsIn(eventsOf(records))).toMatchObject([{ outcome: 'failed', exitCode: 2, output: 'no' }]);
});

test('a thread whose ids are no UUIDs keeps its own work through two reverts', async () => {
  const files = {};
  let history_base;
  for (const name of ['cart', 'cart_r1', 'cart_r2']) {
    const text = jsonLines(stamped([meta({ id: 'cart', history_base }), ran(name, `cat ${name}.js`, 0, 'x')]));
    files[pathOf(name)] = text;
    history_base = { thread_id: name.split('_').at(-1), end_byte_offset: text.length };
  }
  const rows = await rowsOn(sourceWith(files));
  expect(rows.map(({ hotspots }) => hotspots.length)).toEqual([3]);
});

test("with no ordinals, a subagent's inherited prefix is told by its times", () => {
  const header = meta({ parent_thread_id: 'root', subagent_history_start_ordinal: 2 });
  const records = [
    ...stamped([header], 60_000),
    ...stamped([ran('a', 'cat theirs.js', 0)]),
    ...stamped([ran('b', 'cat own.js', 0)], 61_000),
  ];
  expect(callsIn(eventsOf(records))).toMatchObject([{ id: 'b' }]);
});
