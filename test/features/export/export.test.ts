import { expect, onTestFinished, test } from 'vitest';
import { createWorld, eventually } from '../../cli/world.ts';
import { rollout, threadId } from '../../support/rollout.ts';
import { shellHost } from '../../support/sshd.mjs';
import { storedFrame } from '../../support/zstd.ts';

const key = `ghp_${'aB3dE6gH9'.repeat(4)}`;
const session = rollout({ id: threadId(1), commands: [['printenv TOKEN', key]], reply: 'The cart is fixed.' });

function worldWithSession() {
  const world = createWorld();
  return { ...world, file: world.write(session.path, session.text) };
}

function piped(world, text) {
  const { child, ended } = world.start(['export', '-']);
  child.stdin.end(text);
  return ended;
}

test('an id, a file, an archive, a loose copy, stdin and another host all give the same record', async () => {
  const world = worldWithSession();
  const byId = await world.run(['export', '1111']);
  const messages = byId.stdout.trimEnd().split('\n').map(JSON.parse);
  expect(messages.map(({ type }) => type)).toEqual(['system', 'user', 'assistant', 'user', 'assistant', 'result']);
  expect(messages[0]).toMatchObject({ cwd: '/src/shop', session_id: threadId(1) });
  expect(messages.at(-1).result).toBe('The cart is fixed.');

  const host = shellHost({ home: world.home });
  onTestFinished(host.stop);
  const others = await Promise.all([
    world.run(['export', world.file]),
    world.run(['export', world.write('copy.jsonl.zst', storedFrame(session.text))]),
    world.run(['export', world.write('saved', `\ufeff${session.text.replaceAll('\n', '\r\n\r\n')}`)]),
    piped(world, session.text),
    createWorld().run(['export', '1111', '--host', 'box'], { PATH: host.env.PATH }),
  ]);
  for (const other of others) expect(other).toEqual({ status: 0, stdout: byId.stdout, stderr: '' });
});

test.each(['stream-json', 'markdown'])('%s masks keys unless recorded not to', async (format) => {
  const world = worldWithSession();
  expect((await world.run(['export', world.file, '--format', format])).stdout).not.toContain(key);
  expect((await world.run(['export', world.file, '--format', format, '--no-redact'])).stdout).toContain(key);
});

test('it prints what it has while stdin is still open', async () => {
  const { child, seen, ended } = createWorld().start(['export', '-']);
  child.stdin.write(session.text);
  await eventually(() => seen.stdout).toContain('The cart is fixed.');
  expect(seen.stdout).not.toContain('"type":"result"');
  child.stdin.end();
  expect((await ended).stdout).toContain('"type":"result"');
});

test('a bad line is skipped, and said to be', async () => {
  const { status, stdout, stderr } = await piped(createWorld(), session.text.replace('\n', '\n{"torn\n'));
  expect([status, stderr]).toEqual([0, 'fleetwatch: skipped 1 line that could not be read\n']);
  expect(stdout).toContain('The cart is fixed.');
});

test('what is no session gets one line and no output', async () => {
  const world = createWorld();
  world.write('notes.txt', 'hello\n');
  const refusal = (status, message) => ({ status, stdout: '', stderr: `fleetwatch: ${message}\n` });
  expect(await world.run(['export', 'notes.txt'])).toEqual(
    refusal(2, 'notes.txt: not a transcript of any known agent'),
  );
  expect(await piped(world, '{"a":1}\n')).toEqual(refusal(2, 'stdin: not a transcript of any known agent'));
  expect(await world.run(['export', 'gone.jsonl'])).toEqual(refusal(2, 'gone.jsonl: no such file'));
  expect(await world.run(['export', './bin'])).toEqual(refusal(2, './bin: is a folder'));
  expect(await world.run(['export', 'abc'])).toEqual(refusal(1, "no session has an id that starts with 'abc'"));
});
