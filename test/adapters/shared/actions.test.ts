import { expect, test } from 'vitest';
import { diffOf, lineRange } from '../../../src/adapters/shared/actions.ts';

test('a diff keeps the lines that did not change as context', () => {
  expect(diffOf('a\nb\nc\n', 'a\nx\ny\nc\n')).toBe(' a\n-b\n+x\n+y\n c');
  expect(diffOf('a', 'a\na')).toBe(' a\n+a');
});

test('two changed lines far apart count as two', () => {
  const between = Array.from({ length: 20 }, (_, index) => `line ${index}`).join('\n');
  const changed = diffOf(`a\n${between}\nb`, `x\n${between}\ny`).match(/^[-+].*/gm);
  expect(changed).toEqual(['-a', '+x', '-b', '+y']);
});

test('a diff too long to search is a whole replacement', () => {
  const lines = (sign: string, name: string) => Array.from({ length: 5000 }, (_, at) => sign + name + at).join('\n');
  expect(diffOf(lines('', 'a'), lines('', 'b'))).toBe(`${lines('-', 'a')}\n${lines('+', 'b')}`);
});

test('an offset and a limit make an inclusive range', () => {
  const ranges = [lineRange(10, 5), lineRange(0, 5), lineRange(10, undefined), lineRange(1, undefined)];
  expect(ranges).toEqual([{ from: 10, to: 14 }, { from: 1, to: 5 }, { from: 10 }, undefined]);
});
