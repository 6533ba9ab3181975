// Each runs the built command under a cap on memory, since the faults that these pin ended the whole process.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { storedFrame } from '../support/zstd.ts';
import { createHome, record, said } from './home.ts';

const CAPPED = { NODE_OPTIONS: '--max-old-space-size=200' };
const DOUBLED = `let s = "xx"; ${'s = s + s;'.repeat(20)}`;
/** The magic number, a frame's header, and that of its one compressed block of ten bytes. */
const BEFORE_A_BLOCK = '28b52ffd 0038 550000';

const nested = (depth) => `{"a":${'['.repeat(depth)}${']'.repeat(depth)}}`;
const call = (input) => record('response_item', { type: 'function_call', name: 'x', call_id: 'c', arguments: input });
const cell = (input) => record('response_item', { type: 'custom_tool_call', name: 'exec', call_id: 'c', input });

test.each([
  ['a call nested 3,000 deep', call(nested(3000))],
  ['a call nested 200,000 deep', call(nested(200_000))],
  ['a cell that makes gigabytes of text', cell(`${DOUBLED} const all = [${'s + "y",'.repeat(3000)}];`)],
  ['a cell that passes one text many times', cell(`${DOUBLED} await tools.mcp__a__b({ x: [${'s,'.repeat(2000)}] });`)],
  ['a cell that spreads a list many times', cell(`const a = [${'1,'.repeat(4000)}]; [${'...a,'.repeat(14_000)}];`)],
])('%s costs nothing but itself', async (_name, line) => {
  const { victim, write, run } = createHome();
  write(victim.path, victim.text + line + said('Afterwards'));
  for (const command of [['--json'], ['show', victim.id], ['export', victim.id]])
    expect(await run(command, CAPPED)).toMatchObject({ status: 0, stdout: expect.stringContaining('Afterwards') });
});

test.each([
  ['Huffman weights that take no bits to read', '128001 04f003ffff 0100'],
  ['98,047 sequences that each copy more than a block', '00 ffffff 54 230034 ff01'],
])('a zstd block with %s is damage, not an endless loop', async (_name, block) => {
  const { victim, write, rows } = createHome();
  const endless = Buffer.from(`${BEFORE_A_BLOCK} ${block}`.replaceAll(' ', ''), 'hex');
  write(`${victim.path}.zst`, Buffer.concat([storedFrame(victim.text), endless]));
  rmSync(victim.file);
  expect(await rows([], CAPPED)).toContainEqual(
    expect.objectContaining({ last_user: 'Fix the cart', warning: expect.stringContaining('damaged') }),
  );
});
