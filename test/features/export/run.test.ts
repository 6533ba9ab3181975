import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { quoteArgv } from '../../../src/shell/quote.ts';
import { createWorld, eventually } from '../../cli/world.ts';
import { rollout, threadId } from '../../support/rollout.ts';

const prints = (...records) => quoteArgv(['printf', '%s\\n', ...records.map((record) => JSON.stringify(record))]);
const STARTS = prints({ type: 'thread.started', thread_id: threadId(1) }, { type: 'turn.started' });
const REPLIES = prints({ type: 'item.completed', item: { id: 'item_0', type: 'agent_message', text: 'Hello.' } });
const ENDS = prints({
  type: 'turn.completed',
  usage: { input_tokens: 1_000_000, cached_input_tokens: 0, output_tokens: 0 },
});
const FAILS = prints({ type: 'turn.failed', error: { message: 'usage limit' } });
// A grandchild that only SIGKILL ends.
const LINGERS = `sh -c 'trap "" TERM INT HUP; echo $$ > pid.part; mv pid.part pid; exec sleep 600' &`;

function job(lines, flags = [], args = []) {
  const world = createWorld();
  world.program('job', lines.join('\n'));
  const started = world.start(['run', ...flags, '--', 'job', ...args]);
  const finished = started.ended.then((ended) => {
    const messages = started.lines().map(JSON.parse);
    return { ...ended, messages, result: messages.at(-1) };
  });
  return { ...started, world, finished };
}

async function lingerer({ home }) {
  await eventually(() => existsSync(`${home}/pid`)).toBe(true);
  return Number(readFileSync(`${home}/pid`, 'utf8'));
}

// A process that nobody has reaped yet is a zombie, and has ended.
const isRunning = (pid) =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`], { encoding: 'utf8' }).stdout);

test('a job that succeeds gives its record, times, tokens and cost', async () => {
  const { world, finished } = job([STARTS, 'sleep 0.3', REPLIES, ENDS], [], ['--model=gpt-5', '-C', 'web']);
  const { status, stderr, messages, result } = await finished;
  expect([status, stderr]).toEqual([0, '']);
  expect(messages).toMatchObject([
    { subtype: 'init', session_id: threadId(1), cwd: `${world.home}/web`, model: 'gpt-5' },
    { type: 'assistant' },
    { exit_reason: 'success', is_error: false, result: 'Hello.', num_turns: 1, tokens: { input: 1_000_000 } },
  ]);
  expect(result).toMatchObject({ total_cost_usd: 1.25, cost_estimated: true });
  expect(result.longest_silence_ms).toBeGreaterThan(0);
  expect(result.first_response_ms).toBeGreaterThan(0);
  expect(result.duration_ms).toBeGreaterThanOrEqual(Math.max(300, result.first_response_ms, result.longest_silence_ms));
});

test("with no model in its flags, the job's transcript gives the price, and with neither it is blank", async () => {
  const { path, text } = rollout({ id: threadId(1) });
  const saves = `mkdir -p "$(dirname ${path})"; ${quoteArgv(['printf', '%s', text])} > ${path}`;
  expect((await job([saves, STARTS, ENDS]).finished).result.cost_usd).toBe(1.25);
  expect((await job([STARTS, ENDS]).finished).result.cost_usd).toBeNull();
});

test.each([
  ['a failed turn, though the job exits 0', [STARTS, FAILS], 1, 'error_api'],
  ['a failed turn and a failed job', [STARTS, FAILS, 'exit 3'], 3, 'error_api'],
  ['a failed job', [STARTS, REPLIES, ENDS, 'exit 7'], 7, 'exit_code_7'],
  ['a job that is killed', [STARTS, 'kill -9 $$'], 137, 'exit_code_137'],
])('%s', async (_, lines, status, exit_reason) => {
  expect(await job(lines).finished).toMatchObject({ status, result: { type: 'result', is_error: true, exit_reason } });
});

test('a program that is missing still gives a result', async () => {
  const { status, stdout, stderr } = await createWorld().run(['run', '--', 'no-such-job']);
  expect([status, stderr]).toEqual([127, 'fleetwatch: cannot run no-such-job: no such file or directory\n']);
  expect(stdout).toContain('"exit_reason":"exit_code_127"');
});

test('arguments and stdin reach the job untouched, and what is no record reaches stderr', async () => {
  const args = ['$(id)', '*', 'a b', '', '--timeout', '--json', '--help', '--'];
  const { child, finished } = job([`printf '[%s]\\n' "$@"`, 'cat', STARTS, ENDS], [], args);
  child.stdin.end('piped\n');
  expect(await finished).toMatchObject({ status: 0, stderr: `${args.map((arg) => `[${arg}]\n`).join('')}piped\n` });
});

test('a timeout ends the whole group, and keeps what was printed', async () => {
  const { world, finished } = job([STARTS, REPLIES, LINGERS, 'wait'], ['--timeout', '3s']);
  const pid = await lingerer(world);
  expect(await finished).toMatchObject({ status: 124, result: { exit_reason: 'timeout', result: 'Hello.' } });
  await eventually(() => isRunning(pid)).toBe(false);
});

test('a signal ends the whole group, and keeps even what the job prints as it goes', async () => {
  const { world, child, lines, finished } = job([
    `bye() { ${REPLIES}; exit; }; trap bye TERM`,
    STARTS,
    LINGERS,
    'wait',
  ]);
  const pid = await lingerer(world);
  await eventually(lines).toHaveLength(1);
  child.kill('SIGTERM');
  expect(await finished).toMatchObject({ status: 143, result: { exit_reason: 'exit_code_143', result: 'Hello.' } });
  await eventually(() => isRunning(pid)).toBe(false);
});

test('a reader that goes away ends the whole group', async () => {
  const { world, child } = job([STARTS, LINGERS, `while sleep 0.1; do ${REPLIES}; done`]);
  const pid = await lingerer(world);
  expect(isRunning(pid)).toBe(true);
  child.stdout.destroy();
  await eventually(() => isRunning(pid)).toBe(false);
});

test('a server that the job leaves running neither holds up the result nor is ended', async () => {
  const { world, finished } = job([STARTS, 'exec 2>&-', LINGERS, REPLIES, ENDS]);
  const pid = await lingerer(world);
  onTestFinished(() => void process.kill(pid, 'SIGKILL'));
  expect(await finished).toMatchObject({ status: 0, result: { result: 'Hello.' } });
  expect(isRunning(pid)).toBe(true);
});
