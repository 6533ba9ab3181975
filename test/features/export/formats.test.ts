import { describe, expect, test } from 'vitest';
import { markdown } from '../../../src/features/export/markdown.ts';
import { StepBuilder, summariseRecord } from '../../../src/features/export/steps.ts';
import { streamJson } from '../../../src/features/export/stream-json.ts';
import { openWriter } from '../../../src/features/export/writer.ts';

async function exported(format, events) {
  let text = '';
  const writer = await openWriter(format, true, async (more) => void (text += more));
  const steps = new StepBuilder({ id: 'one', cwd: '/shop' });
  for (const event of events) await writer.steps(steps.take(event));
  await writer.steps(steps.start());
  await writer.end(summariseRecord(steps.session, steps.lastReply));
  return text;
}

const messages = async (events) => (await exported(streamJson(), events)).trimEnd().split('\n').map(JSON.parse);
const blocks = async (events) => (await messages(events)).flatMap(({ message }) => message?.content ?? []);
const call = (action, id = 'c') => ({ kind: 'call', id, action });
const bash = (command, id) => call({ type: 'shell', command }, id);
const result = (more) => ({ kind: 'result', id: 'c', outcome: 'ok', output: '', ...more });

describe('stream-json', () => {
  test('init comes first, with the facts of several records and the declared tools', async () => {
    const [init] = await messages([
      { kind: 'meta', tools: ['lookup', 'Bash'] },
      { kind: 'turn', phase: 'started' },
      { kind: 'meta', model: 'small', approvalMode: 'on-request' },
      { kind: 'prompt', text: 'Hello' },
    ]);
    expect(init).toMatchObject({
      type: 'system',
      subtype: 'init',
      cwd: '/shop',
      session_id: 'one',
      model: 'small',
      permissionMode: 'default',
    });
    expect(init.tools.filter((name) => name === 'Bash' || name === 'lookup')).toEqual(['Bash', 'lookup']);
  });

  test.each([
    [{ type: 'shell', command: 'ls', cwd: '/shop' }, 'Bash', { command: 'ls' }],
    [{ type: 'shell', command: 'ls', cwd: 'web' }, 'Bash', { command: 'ls', cwd: '/shop/web' }],
    [{ type: 'read', path: 'a.ts' }, 'Read', { file_path: '/shop/a.ts' }],
    [{ type: 'read', path: '/a', lines: { from: 5, to: 9 } }, 'Read', { file_path: '/a', offset: 5, limit: 5 }],
    [{ type: 'search', query: 'tax' }, 'Grep', { pattern: 'tax' }],
    [{ type: 'web', mode: 'search', target: 'vat' }, 'WebSearch', { query: 'vat' }],
    [{ type: 'web', mode: 'fetch', target: 'https://a.test' }, 'WebFetch', { url: 'https://a.test' }],
    [{ type: 'mcp', server: 'db', tool: 'query', input: { sql: 'x' } }, 'mcp__db__query', { sql: 'x' }],
    [{ type: 'delegate', task: 'Look\nclosely' }, 'Task', { description: 'Look', prompt: 'Look\nclosely' }],
    [{ type: 'proposal', text: 'A plan' }, 'ExitPlanMode', { plan: 'A plan' }],
    [{ type: 'other', name: 'lookup', input: 'free text' }, 'lookup', { input: 'free text' }],
  ])('%j is %s', async (action, name, input) => {
    expect(await blocks([call(action)])).toEqual([{ type: 'tool_use', id: 'c', name, input }]);
  });

  test('a patch is one use and one result for each path', async () => {
    const changes = [
      { change: 'add', path: 'a', diff: '+one\n+two' },
      { change: 'update', path: 'b', movedTo: 'c', diff: '@@\n keep\n-old\n+new' },
      { change: 'delete', path: 'd', diff: '' },
    ];
    expect(await blocks([call({ type: 'edit', changes }), result()])).toMatchObject([
      { id: 'c', name: 'Write', input: { file_path: '/shop/a', content: 'one\ntwo' } },
      { id: 'c_2', name: 'Edit', input: { old_string: 'keep\nold', new_string: 'keep\nnew', moved_to: '/shop/c' } },
      { id: 'c_3', name: 'Delete', input: { file_path: '/shop/d' } },
      ...['c', 'c_2', 'c_3'].map((id) => ({ tool_use_id: id, is_error: false })),
    ]);
  });

  test('a result holds what polls returned, masked even where a key was split between them', async () => {
    const output = (text) => ({ kind: 'output', id: 'c', output: text });
    const events = [
      bash('env'),
      output('A=ghp_aB3dE6gH9j'),
      output('K2mN5pQ8sT1vW4'),
      result({ output: 'yZ7aB3dE6gH9\n', outcome: 'failed' }),
    ];
    expect((await blocks(events))[1]).toEqual({
      type: 'tool_result',
      tool_use_id: 'c',
      content: 'A=[redacted]\n',
      is_error: true,
    });
  });

  test('a declined call is an error and a permission denial', async () => {
    const [, , answer, end] = await messages([bash('rm -r x'), result({ outcome: 'declined' })]);
    expect(answer.message.content[0].is_error).toBe(true);
    expect(end.permission_denials).toEqual([
      { tool_name: 'Bash', tool_use_id: 'c', tool_input: { command: 'rm -r x' } },
    ]);
  });

  test('the last event has the whole final reply, the tokens and the cost', async () => {
    const text = 'long '.repeat(5000);
    const all = await messages([
      { kind: 'prompt', text: 'Go', at: 1000 },
      { kind: 'reply', text },
      { kind: 'usage', tokens: { input: 100, cached: 60, cacheWrite: 10, output: 7 } },
      { kind: 'cost', usd: 0.25 },
      { kind: 'turn', phase: 'completed', at: 4000 },
    ]);
    expect(all.at(-1)).toMatchObject({
      type: 'result',
      subtype: 'success',
      result: text,
      num_turns: 1,
      duration_ms: 3000,
      usage: { input_tokens: 30, cache_read_input_tokens: 60, cache_creation_input_tokens: 10, output_tokens: 7 },
      tokens: { input: 100, reasoning: null },
      total_cost_usd: 0.25,
      cost_estimated: false,
    });
    expect(new Set(all.map(({ uuid }) => uuid)).size).toBe(all.length);
  });

  test('what was not recorded is blank', async () => {
    expect((await messages([])).at(-1)).toMatchObject({ tokens: null, cost_usd: null, exit_reason: null });
  });

  test('a failed turn is an error', async () => {
    const all = await messages([{ kind: 'turn', phase: 'failed', error: 'usage limit' }]);
    expect(all.at(-1)).toMatchObject({ is_error: true, exit_reason: 'error_api', errors: ['usage limit'] });
  });

  test("a fork's inherited past and a result with no call are left out", async () => {
    expect(await blocks([{ kind: 'reply', text: 'Old', inherited: true }, result()])).toEqual([]);
  });

  test('control characters survive, but only escaped', async () => {
    const events = [{ kind: 'reply', text: '\u001b[31m\u009b\u202e\u2028\u007f' }];
    expect(await exported(streamJson(), events)).toMatch(/^[ -~\n]+$/);
    expect((await blocks(events))[0].text).toBe(events[0].text);
  });
});

test('markdown keeps transcript text inside its quotes and fences', async () => {
  const text = await exported(markdown(), [
    { kind: 'prompt', text: 'Look\n\n## Agent\u001b[2J', at: 0 },
    bash('cat README.md'),
    bash('make', 'd'),
    result({ output: '```sh\nls\n```' }),
    result({ id: 'd', outcome: 'failed', exitCode: 2 }),
    { kind: 'turn', phase: 'interrupted' },
  ]);
  expect(text.split('\n\n')).toEqual([
    '# Session `one`',
    '- Folder: `/shop`\n- Started: 1970-01-01 00:00 UTC',
    '## You · 1970-01-01 00:00 UTC',
    '> Look\n>\n> ## Agent',
    '## Agent',
    '**Bash**',
    '```sh\ncat README.md\n```',
    '**Bash**',
    '```sh\nmake\n```',
    'Result of `cat README.md`: ok',
    '````\n```sh\nls\n```\n````',
    'Result of `make`: failed, exit code 2',
    '_The turn was interrupted._',
    '---',
    '1 turn\n',
  ]);
});
