import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { subjectOf } from '../../../src/session/describe.ts';
import { answer, call, callsIn, CWD, event, eventsOf, fixture, FIXTURES, meta, ran } from './records.ts';

const PATCHED = 'new.js, cart.js, gone.js';
const _ = undefined;

/** By fixture, each call's subject, outcome, exit code and output. */
const EXPECTED = {
  'exit-code-in-header': [
    ['make', 'failed', 2, 'make: no rule\n'],
    ['ls', 'ok', 0, 'a.js\n'],
  ],
  'exit-code-in-wrapper': [
    ['make', 'failed', 2, 'make: no rule\n'],
    ["ls 'my dir'", 'ok', 0, 'a.js\n'],
  ],
  'exit-code-in-item': [['make', 'failed', 2, 'no rule\n']],
  'printed-exit-code-is-no-failure': [
    ['cat log', 'ok', 0, 'Process exited with code 1\nExit code: 1\nrejected by user\n'],
    ['echo "Exit code: 9"', 'ok', 0, 'Exit code: 9\n'],
  ],
  'failure-to-start': [
    ['ls', 'failed', _, 'exec_command failed: CreateProcess { message: "no such folder" }'],
    ['nope', 'failed', _, 'execution error: Io(NotFound)'],
  ],
  'minus-one-is-no-exit-status': [['ls', 'failed', _, 'sandbox setup failed']],
  'declined-only-by-user': [
    ['git push', 'declined', _, 'exec command rejected by user'],
    ['rm -rf /', 'failed', _, 'blocked by policy'],
  ],
  'declined-with-escape': [
    ['git push', 'declined', _, 'aborted by user after 1.6s'],
    ['ls', 'failed', _, 'The script ended before this call did.'],
  ],
  'poll-settles-its-command': [['npm test', 'failed', 1, 'one\ntwo\nthree\n']],
  'item-ends-a-polled-command': [['npm test', 'ok', 0, 'one\ntwo\n']],
  'wait-settles-its-cell': [['make', 'failed', 2, 'no rule\n']],
  'failed-poll-settles-nothing': [
    ['npm test', 'open', _, ''],
    ['make', 'open', _, ''],
  ],
  'script-completed-is-no-exit-code': [
    ['make', 'failed', 2, 'no rule\n'],
    ['npm start', 'open', _, ''],
  ],
  'cell-with-no-items': [['cat a.js', 'ok', _, 'let a;\n']],
  'script-failure-falls-on-the-open-call': [
    ['ls', 'ok', 0, ''],
    [PATCHED, 'failed', _, 'apply_patch verification failed'],
    ['make', 'failed', _, 'The script ended before this call did.'],
  ],
  'script-fails-by-itself': [
    ['ls', 'ok', 0, ''],
    ['script', 'failed', _, 'ReferenceError: oops'],
  ],
  'computed-command-comes-from-its-item': [
    ['script', 'ok', _, ''],
    ['cat 首页.html', 'ok', 0, '<main>'],
  ],
  'command-outlives-an-interrupt': [['make', 'ok', 0, 'built\n']],
  'patch-item': [[PATCHED, 'ok', _, 'Success.\n']],
  'patch-with-end-event': [[PATCHED, 'ok', _, 'Success.\n']],
  'patch-through-the-shell': [
    [PATCHED, 'declined', _, 'patch rejected by user'],
    [PATCHED, 'failed', _, 'apply_patch verification failed: no cart.js'],
  ],
  'mcp-item': [
    ['my_crm.find', 'ok', _, 'Ada'],
    ['crm.list', 'declined', _, 'user rejected MCP tool call'],
  ],
  'mcp-with-end-event': [
    ['crm.find', 'failed', _, 'no such user'],
    ['crm.list', 'failed', _, 'tool call error: closed'],
  ],
  'dynamic-and-namespaced-tools': [
    ['tickets__lookup', 'failed', _, 'no ticket'],
    ['clock__sleep', 'ok', _, 'Slept.'],
  ],
  'web-search-item': [['vat rates', 'ok', _, '']],
  'web-search-written-twice': [
    ['vat rates', 'ok', _, ''],
    ['https://example.com/vat', 'ok', _, ''],
  ],
};

const callsOf = (name) => callsIn(eventsOf(fixture(`outcomes/${name}`)));

test.each(readdirSync(`${FIXTURES}/outcomes`).map((file) => file.replace('.jsonl', '')))('%s', (name) => {
  const calls = callsOf(name).map(({ action, outcome, exitCode, output }) => [
    subjectOf(action, CWD),
    outcome,
    exitCode,
    output,
  ]);
  expect(calls).toEqual(EXPECTED[name]);
});

test.each(['patch-with-end-event', 'patch-through-the-shell'])('%s gives each path with its diff', (name) => {
  for (const { action } of callsOf(name))
    expect(action.changes).toEqual([
      { change: 'add', path: 'new.js', diff: '+one' },
      { change: 'update', path: 'cart.js', movedTo: 'basket.js', diff: '@@\n-old\n+new' },
      { change: 'delete', path: 'gone.js', diff: '' },
    ]);
});

test('a patch known only from its item gives each path with its diff', () => {
  expect(callsOf('patch-item')[0].action.changes).toEqual([
    { change: 'add', path: `${CWD}/new.js`, diff: '+one' },
    { change: 'update', path: `${CWD}/cart.js`, movedTo: `${CWD}/basket.js`, diff: '@@\n-old\n+new' },
    { change: 'delete', path: `${CWD}/gone.js`, diff: '-bye' },
  ]);
});

test("an item's folder is a URL", () => {
  expect(callsOf('computed-command-comes-from-its-item')[1].action.cwd).toBe('/home/dev/new site');
});

test('a long output counts as the model saw it', () => {
  const header = 'Wall time: 1 seconds\nProcess exited with code 0\nOutput:\n';
  const records = [
    meta(),
    call('a', 'exec_command', { cmd: 'cat big' }),
    ran('a', 'cat big', 0, 'x'.repeat(90_000)),
    answer('a', `${header}x…x`),
  ];
  expect(callsIn(eventsOf(records))).toMatchObject([{ outcome: 'ok', output: 'x…x' }]);
});

test("a long output in an older end event waits for the poll, or else for the turn's end", () => {
  const ended = [
    meta(),
    call('a', 'exec_command', { cmd: 'lint' }),
    answer('a', 'Process running with session ID 7\nOutput:\n'),
    event('exec_command_end', { call_id: 'a', command: ['lint'], aggregated_output: 'x'.repeat(9000), exit_code: 1 }),
  ];
  const polled = [
    call('p', 'write_stdin', { session_id: 7 }),
    answer('p', 'Process exited with code 1\nOutput:\nall of it'),
  ];
  expect(callsIn(eventsOf([...ended, ...polled]))).toMatchObject([{ exitCode: 1, output: 'all of it' }]);
  expect(callsIn(eventsOf([...ended, event('task_complete')]))).toMatchObject([{ outcome: 'failed', exitCode: 1 }]);
});
