import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_LINE_BYTES } from '../../src/store/lines.ts';
import { jsonl, readRecords } from '../../src/store/jsonl.ts';
import { sourceWith } from '../support/fleet.ts';

async function read(chunks, skips, cursor = { offset: 0, lastBytes: '' }) {
  const parsed = [];
  const stream = (async function* () {
    for (const chunk of chunks) yield Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
  })();
  for await (const batch of readRecords(stream, cursor, skips)) parsed.push(...batch);
  const damage = parsed.flatMap((line) => line.damage ?? []);
  return { records: parsed.flatMap(({ record }) => record ?? []), damage, cursor };
}

const records = [{ n: 1 }, { n: 2 }];

test.each([
  ['CRLF', '{"n":1}\r\n{"n":2}\r\n', 0],
  ['a byte order mark', '\ufeff{"n":1}\n{"n":2}\n', 0],
  ['blank lines', '\n{"n":1}\n \n\n{"n":2}\n', 0],
  ['no final newline', '{"n":1}\n{"n":2}', 0],
  ['a record added after no final newline', '{"n":1}{"n":2}\n', 0],
  ['that, with no newline either', '{"n":1}{"n":2}', 0],
  ['that, with one more being written', '{"n":1}{"n":2}{"n":', 0],
  ['that, with a torn one between', '{"n":1}{"te{"n":2}\n', 1],
  ['NULs after a crash', '{"n":1}\n\0\0\0{"n":2}\n\0\0\n', 0],
  ['a torn line', '{"n":1}\n{"n":9,"te\n{"n":2}\n', 1],
  ['a torn line with the next record on it', '{"n":1}\n{"o":{"n":9},"te{"n":2}\n', 1],
  ['lines that are no objects', '{"n":1}\n[3]\nnull\n{"n":2}\n', 2],
  ['a last line still being written', '{"n":1}\n{"n":2}\n{"o":{"n":3}', 0],
])('%s gives the records of the clean file', async (_name, text, badLines) => {
  const result = await read([text]);
  expect([result.records, result.damage.length]).toEqual([records, badLines]);
});

test('U+2028 inside a string is no line end', async () => {
  expect((await read(['{"text":"a\u2028b"}\n'])).records).toEqual([{ text: 'a\u2028b' }]);
});

test('the records after a line of 22 MiB still count, and so does that line', async () => {
  const { records: found } = await read(['{"image":"', ...Array(22).fill(Buffer.alloc(2 ** 20, 'x')), '"}\n{"n":2}\n']);
  expect([found[0].image.length, found[1]]).toEqual([22 * 2 ** 20, { n: 2 }]);
});

test('a line past the limit is refused alone, with a message', async () => {
  const huge = Array(MAX_LINE_BYTES / 2 ** 20 + 5).fill(Buffer.alloc(2 ** 20, 'x'));
  expect(await read(['{"n":1}\n', ...huge, '\n{"n":2}\n'])).toMatchObject({
    records,
    damage: [{ warning: 'a line over 100 MiB was left out' }],
  });
});

test('a skipped line that is torn hides no record after it', async () => {
  const result = await read(['{"skip":1}\n{"skip":"to{"n":1}\n{"n":2}\n'], (opening) => opening.startsWith('{"skip"'));
  expect(result.records).toEqual(records);
});

test('any split into appends gives each record once', async () => {
  const objects = fc.array(fc.record({ text: fc.string({ unit: 'grapheme' }), inner: fc.record({ n: fc.nat() }) }));
  await fc.assert(
    fc.asyncProperty(objects, fc.array(fc.nat()), async (written, cuts) => {
      const bytes = Buffer.from(written.map((record) => `${JSON.stringify(record)}\n`).join(''));
      const cursor = { offset: 0, lastBytes: '' };
      const found = [];
      for (const end of [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length]) {
        found.push(...(await read([bytes.subarray(cursor.offset, end)], undefined, cursor)).records);
        expect(bytes.toString('latin1', 0, cursor.offset).endsWith(cursor.lastBytes)).toBe(true);
      }
      expect(found).toEqual(written);
    }),
  );
});

test('a final read gives the same records, in the same places, as one that can be gone on from', async () => {
  const pieces = ['{"n":1}\n', '{"n":2}\r\n', '{"skip":{"é":3}}\n', '{"n":4}', '{"te', '\n', '\ufeff', '\0', '[5]\n'];
  const text = fc
    .array(fc.constantFrom(...pieces, ...pieces.slice(0, 3)), { maxLength: 12 })
    .map((all) => all.join(''));
  await fc.assert(
    fc.asyncProperty(text, fc.integer({ min: 1, max: 60 }), async (content, readSize) => {
      const source = sourceWith({ 'a.jsonl': content });
      const [file] = await source.stat(['/home/user/a.jsonl']);
      const recordsOf = async (isFinal) => {
        const range = { isFinal, skips: (opening) => opening.startsWith('{"skip"') };
        const found = [];
        for await (const batch of jsonl.read({ source, readSize }, { id: 'a', file }, range))
          found.push(...batch.records);
        return found;
      };
      expect(await recordsOf(true)).toEqual(await recordsOf(false));
    }),
    { numRuns: 500 },
  );
});
