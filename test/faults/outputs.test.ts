import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createWorld } from '../cli/world.ts';
import { rollout, threadId } from '../support/rollout.ts';

const CONTROL = /(?![\t\n])\p{Cc}/u;
const ID = threadId(1);
const piece = fc.oneof(
  fc.integer({ min: 0, max: 0x9f }).map((code) => String.fromCharCode(code)),
  fc.constantFrom('\x1b[31m', '\x1b]52;c;aGk=\x07', '\x1b]8;;file:///\x1b\\', '\x9b2J', '\r', '\x7f'),
);
const noise = fc.sample(piece, 300).join('').replaceAll("'", '');
const text = `plain \x1b[2J\x9b\x07\r ${noise}`;

test.each([
  [['--once']],
  [['--json']],
  [['show', ID]],
  [['wait', ID]],
  [['wait', ID, '--json']],
  [['export', ID]],
  [['export', ID, '--format', 'markdown']],
  [['audit', '--unclear']],
  [['audit', '--json']],
])('no control character from a transcript reaches %j', async (command) => {
  const { write, run } = createWorld();
  const read = [`cat '${text}'`, text];
  const commands = [read, read, [`cat "$FILE" '${text}'`, text], ['make', text, 2]];
  const session = rollout({ id: ID, cwd: `/src/${text}`, commands, reply: text });
  write(session.path, session.text);
  const { status, stdout, stderr } = await run(command);
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toContain('plain');
  expect(stdout).not.toMatch(CONTROL);
});
