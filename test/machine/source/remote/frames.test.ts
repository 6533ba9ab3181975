import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { endFrame, FrameSplitter } from '../../../../src/machine/source/remote/frames.ts';

const SECRET = 'a1a1b2';

/** Bytes that come as near to an ending as they can without being one. */
const body = fc
  .array(fc.constantFrom('\n', '\0', 'é', '000', SECRET, `\n${SECRET.slice(0, -1)}`, '\na1'), { maxLength: 12 })
  .map((pieces) => pieces.join(''))
  .filter((text) => !text.includes(`\n${SECRET}`));

test('any split of the stream gives the same frames', () => {
  const frames = fc.array(fc.record({ body, status: fc.nat(255) }, { noNullPrototype: true }));
  fc.assert(
    fc.property(frames, fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 }), (sent, sizes) => {
      const stream = Buffer.from(
        sent.map(({ body, status }) => `${body}\n${SECRET}${String(status).padStart(3, '0')}`).join(''),
      );
      const splitter = new FrameSplitter(SECRET);
      const received = [];
      for (let at = 0, turn = 0; at < stream.length; turn++) {
        received.push(...splitter.push(stream.subarray(at, (at += sizes[turn % sizes.length]))));
      }
      expect(received.map(({ body, status }) => ({ body: body.toString(), status }))).toEqual(sent);
    }),
  );
});

test('a shell that echoes its input ends each frame once', () => {
  const output = execFileSync('sh', ['-c', 'exec sh -v 2>&1'], { input: `(exit 7); ${endFrame(SECRET)}\n` });
  expect(new FrameSplitter(SECRET).push(output)).toMatchObject([{ status: 7 }]);
});
