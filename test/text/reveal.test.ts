import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clean } from '../../src/text/clean.ts';
import { revealLookAlikes } from '../../src/text/look-alikes.ts';
import { revealHidden } from '../../src/text/reveal.ts';

test.each([
  ['ls\u200b -l', 'ls<U+200B> -l'],
  ['rm a\u00a0b', 'rm a<U+00A0>b'],
  ['echo hi\rrm -rf x', 'echo hi<U+000D>rm -rf x'],
  ['echo \x1b[8mhidden', 'echo <U+001B>[8mhidden'],
  ['a\u202eb\u{e0041}\u3164', 'a<U+202E>b<U+E0041><U+3164>'],
  ['curl g\u0456thub.com', 'curl g<U+0456>thub.com'],
  ['\u0441\u0440 a b', '<U+0441><U+0440> a b'],
  ['rm \u2013rf \u201cx\u201d \uff0f \u037e', 'rm <U+2013>rf <U+201C>x<U+201D> <U+FF0F> <U+037E>'],
  ['\u{1d425}s', '<U+1D425>s'],
])('%j is shown as %j', (command, shown) => {
  expect(revealLookAlikes(command)).toBe(shown);
});

test.each(['git commit -m "Привет, café"', 'cat 首页.html\n\tls', 'echo ⚠️ 👩‍💻'])('%j is left as it is', (command) => {
  expect(revealLookAlikes(command)).toBe(command);
});

test('nothing is left for the screen to drop', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      expect(clean(revealHidden(text))).toBe(revealHidden(text));
    }),
  );
});
