// Rollout records in Codex's shapes, and the events that they give.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codex } from '../../../src/adapters/codex/index.ts';
import { openRollout } from '../../../src/adapters/codex/records/state.ts';

export const FIXTURES = join(import.meta.dirname, '../../../fixtures/codex');
export const START = Date.parse('2026-03-01T10:00:00Z');
export const CWD = '/home/dev/shop';

/** A version 7 UUID made this many ms after `START`. */
export function uuid(after) {
  const time = (START + after).toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7000-8000-000000000000`;
}
export const ID = uuid(0);

export const meta = (more = {}) => ({ type: 'session_meta', payload: { id: ID, cwd: CWD, ...more } });
export const context = (more = {}) => ({
  type: 'turn_context',
  payload: { cwd: CWD, model: 'gpt-5.5', approval_policy: 'on-request', ...more },
});
export const event = (type, more = {}) => ({ type: 'event_msg', payload: { type, ...more } });
export const item = (type, more = {}) => event('item_completed', { item: { type, ...more } });
export const response = (type, more = {}) => ({ type: 'response_item', payload: { type, ...more } });
export const call = (call_id, name, args, more = {}) =>
  response('function_call', { name, arguments: JSON.stringify(args), call_id, ...more });
export const answer = (call_id, output) => response('function_call_output', { call_id, output });
export const cell = (call_id, input) => response('custom_tool_call', { call_id, name: 'exec', input });
export const cellAnswer = (call_id, status, ...parts) =>
  response('custom_tool_call_output', {
    call_id,
    output: [`Script ${status}\nWall time 0.1 seconds\nOutput:\n`, ...parts].map((text) => ({
      type: 'input_text',
      text,
    })),
  });
export const ran = (id, command, exit_code, aggregated_output = '', more = {}) =>
  item('CommandExecution', {
    id,
    command: ['/bin/bash', '-lc', command],
    cwd: `file://${CWD}`,
    status: exit_code === 0 ? 'completed' : 'failed',
    aggregated_output,
    exit_code,
    ...more,
  });
export const usage = (input_tokens, output_tokens) => ({
  input_tokens,
  output_tokens,
  total_tokens: input_tokens + output_tokens,
});
export const count = (total, last = total, rate_limits = null) =>
  event('token_count', { info: { total_token_usage: total, last_token_usage: last }, rate_limits });

/** Gives each record that has no time the next second. */
export const stamped = (records, from = 0) =>
  records.map((record, at) => ({ timestamp: new Date(START + from + at * 1000).toISOString(), ...record }));

export const pathOf = (id, folder = 'sessions') =>
  `.codex/${folder}/2026/03/01/rollout-2026-03-01T10-00-00-${id}.jsonl`;

export function fixture(name) {
  const lines = readFileSync(join(FIXTURES, `${name}.jsonl`), 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

export function eventsOf(records, state = openRollout({ id: ID, path: pathOf(ID) })) {
  return records.flatMap((record) => codex.read(record, state));
}

export const ofKind = (events, kind) => events.filter((each) => each.kind === kind);

/** Each call, with how it ended and all its output. It fails on a result that is not an open call's. */
export function callsIn(events) {
  const calls = [];
  for (const { kind, id, action, outcome, exitCode, output } of events) {
    if (kind === 'call') calls.push({ id, action, outcome: 'open', exitCode: undefined, output: '' });
    if (kind !== 'result' && kind !== 'output') continue;
    const open = calls.find((each) => each.id === id && each.outcome === 'open');
    if (!open) throw new Error(`${id} is not open`);
    Object.assign(open, { outcome: outcome ?? 'open', exitCode, output: open.output + output });
  }
  return calls;
}
