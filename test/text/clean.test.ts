import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clean, clip, oneLine } from '../../src/text/clean.ts';
import { inertJson } from '../../src/text/inert-json.ts';

test.each([
  ['colour', '\x1b[31mred\x1b[0m', 'red'],
  ['a link', '\x1b]8;;http://example.test\x07here\x1b]8;;\x07', 'here'],
  ['a clipboard write', 'a\x1b]52;c;aGk=\x07b', 'ab'],
  ['a carriage return and a bell', 'a\r\n\x07b', 'a\nb'],
  ['a right-to-left override', 'a\u202eb', 'ab'],
])('%s is removed', (_name, text, cleaned) => {
  expect(clean(text)).toBe(cleaned);
});

test('no control character survives on one line', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary-ascii' }), (text) => {
      expect(oneLine(text)).not.toMatch(/\p{Cc}/u);
    }),
  );
});

test('clipping never splits a character', () => {
  expect(clip('a😀😀', 3)).toBe('a…');
});

test('half of a surrogate pair reaches no output, as text or as JSON', () => {
  const pieces = fc.array(fc.constantFrom('\ud83c', '\udf89', '\\', 'ud83c', 'a', '\x1b[1m'));
  fc.assert(
    fc.property(pieces, (parts) => {
      const text = parts.join('');
      expect(clean(text).isWellFormed()).toBe(true);
      expect(JSON.parse(inertJson({ [text]: text }))).toEqual({ [text.toWellFormed()]: text.toWellFormed() });
    }),
  );
});
