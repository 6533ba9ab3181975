import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunked, chunkedFilter, sharedEndLength } from '../../src/text/chunks.ts';

const numbers = (length: number) => Array.from({ length }, (_, at) => at);

test('a chunked filter gives what a plain one does, however the list and its argument change', () => {
  const edit = fc.record({
    at: fc.nat(300),
    removed: fc.nat(70),
    added: fc.array(fc.nat()),
    by: fc.constantFrom(2, 3),
  });
  fc.assert(
    fc.property(fc.array(edit), (edits) => {
      const multiples = chunkedFilter((item: number, by: number) => item % by === 0);
      let list = numbers(300);
      for (const { at, removed, added, by } of edits) {
        list = removed % 2 ? list.toSpliced(at, removed, ...added) : list;
        expect(multiples(list, by)).toEqual(list.filter((item) => item % by === 0));
      }
    }),
  );
});

test('items that join the start of a long list cost only the first chunk', () => {
  let looked = 0;
  const copy = chunked((items: readonly number[]) => ((looked += items.length), items));
  const list = numbers(2000);
  copy(list);
  looked = 0;
  expect(copy([-1, ...list])).toEqual([-1, ...list]);
  expect(looked).toBeLessThanOrEqual(64);
});

test.for([
  [[1, 2, 3], [0, 9, 2, 3], 2],
  [[1, 2], [1, 2], 2],
  [[1, 2], [1], 0],
  [[], [1], 0],
])('%j and %j share their last %i', ([one, other, length]) => {
  expect(sharedEndLength(one, other)).toBe(length);
});
