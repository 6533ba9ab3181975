import { expect, test } from 'vitest';
import { pack, unpack } from './snapshot/pack.mjs';

const PROSE = 'You are a helpful agent and you must always follow every one of these rules. '.repeat(4);
const ours = 'Please rename the cart module and then update all of the imports that point at it. '.repeat(3);

function roundTrip(records) {
  const content = `${records.map((record) => JSON.stringify(record)).join('\n')}\n`;
  const moment = {
    name: 'idle',
    truths: [],
    files: [{ path: '/a.jsonl', modifiedAt: 1, content }],
    processes: [],
    panes: [],
  };
  const packed = pack({ env: {}, moments: [moment, moment] }, `const prompt = '${ours}';`);
  const replayed = unpack(packed)[1].files[0].content;
  return {
    content,
    replayed,
    records: replayed
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  };
}

test("a vendor's prose and manuals are cut, and the marks around them and the scenario's own words stay", () => {
  const { records } = roundTrip([
    { text: `<context>\n${PROSE}\n<cwd>/shop</cwd>\n</context>` },
    { tools: [{ name: 'shell', description: 'Runs it.' }], base_instructions: { text: PROSE } },
    { text: ours },
  ]);
  expect(records).toEqual([
    { text: '<context>\n[cut]\n<cwd>/shop</cwd>\n</context>' },
    { tools: [], base_instructions: { text: '[cut]' } },
    { text: ours },
  ]);
});

test('every line keeps its offset', () => {
  const { content, replayed } = roundTrip([{ text: `é\n${PROSE}é` }, { text: 'short' }]);
  const lengths = (text) => text.split('\n').map((line) => Buffer.byteLength(line));
  expect(replayed).not.toBe(content);
  expect(lengths(replayed)).toEqual(lengths(content));
});
