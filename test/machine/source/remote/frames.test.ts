import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameSplitter, framingFunctions } from '../../../../src/machine/source/remote/frames.ts';

const SECRET = 'a1a1b2';

/** Bytes that come as near to a marker as they can without being one. */
const body = fc
  .array(fc.constantFrom('\n', '\0', 'é', '>1,0,0;', '<1;', SECRET.slice(0, -1), 'a1'), { maxLength: 12 })
  .map((pieces) => pieces.join(''));
const replies = fc.array(fc.record({ body, status: fc.nat(255) }, { noNullPrototype: true }));
const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });

const encode = ({ body, status }, id) => `${SECRET}<${id};${body}${SECRET}>${id},${status},${Buffer.byteLength(body)};`;

function decode(stream, chunkSizes) {
  const splitter = new FrameSplitter(SECRET);
  const frames = [];
  for (let at = 0, turn = 0; at < stream.length; turn++)
    frames.push(...splitter.push(stream.subarray(at, (at += chunkSizes[turn % chunkSizes.length]))));
  return frames.map(({ id, body, status }) => ({ id, body: body?.toString(), status }));
}

test('any split of the stream gives the same replies, whatever lies between them', () => {
  fc.assert(
    fc.property(replies, sizes, body, (sent, chunkSizes, between) => {
      const stream = Buffer.from(between + sent.map(encode).join(between));
      expect(decode(stream, chunkSizes)).toEqual(sent.map((reply, id) => ({ id, ...reply })));
    }),
  );
});

test('a line that lands anywhere, even in a marker, never passes for part of a reply', () => {
  fc.assert(
    fc.property(replies, sizes, fc.nat(), (sent, chunkSizes, place) => {
      const clean = Buffer.from(sent.map(encode).join(''));
      const at = place % (clean.length + 1);
      const stream = Buffer.concat([clean.subarray(0, at), Buffer.from('New mail\n'), clean.subarray(at)]);
      const whole = decode(stream, chunkSizes).filter(({ body }) => body !== undefined);
      expect(whole).toEqual(whole.map(({ id }) => ({ id, ...sent[id] })));
      expect(whole.length).toBeGreaterThanOrEqual(sent.length - 1);
    }),
  );
});

test.each(['65536', '1'])('a shell that echoes its input frames text and bytes, in blocks of %s', (block) => {
  const requests = `fw_block=${block}\nfw_text 1 'fw_out=é; (exit 7)'\nfw_bytes 2 'printf "a\\\\000b"'\nfw_text 1 'fw_out=again'\n`;
  const output = execFileSync('sh', ['-c', 'exec sh -v 2>&1'], { input: framingFunctions(SECRET) + requests });
  expect(decode(output, [1000])).toEqual([
    { id: 1, body: 'é', status: 7 },
    { id: 2, body: 'a\0b', status: 0 },
    { id: 1, body: 'é', status: 7 },
  ]);
});
