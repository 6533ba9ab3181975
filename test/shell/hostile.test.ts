import fc from 'fast-check';
import { expect, test } from 'vitest';
import { classify } from '../../src/shell/classify.ts';
import { MAX_COMMAND_LENGTH, MAX_EFFECTS, MAX_NESTING } from '../../src/shell/parse.ts';
import { quoteArgv } from '../../src/shell/quote.ts';
import { typedCommand } from '../../src/shell/typed.ts';
import { shellSoup } from './arbitrary.ts';

function isSound({ effects }) {
  const reads = effects.filter(({ kind }) => kind === 'read');
  const ranges = reads.flatMap(({ extent }) => (typeof extent === 'string' ? [] : extent));
  return (
    effects.length <= MAX_EFFECTS + 1 &&
    reads.reduce((sum, { share }) => sum + share, 0) <= 1.000001 &&
    ranges.every(({ from, to = from }) => Number.isSafeInteger(to) && from >= 1 && to >= from)
  );
}

test('no string makes it throw, hang or give a range that makes no sense', () => {
  fc.assert(
    fc.property(fc.oneof(shellSoup, fc.string({ unit: 'binary' })), (command) => {
      expect(typedCommand(command)).toBeTypeOf('string');
      expect(classify(command, '/shop')).toSatisfy(isSound);
    }),
    { numRuns: 2000 },
  );
});

test.each([
  '(',
  '{ ',
  '$(',
  '"$(',
  '${a:-',
  '$((',
  'if a; then ',
  'sudo ',
  'cat a | ',
  'cat a && ',
  'a ',
  '{a,',
  '[',
  '! ',
])('%j repeated up to the length limit ends', (piece) => {
  const command = `${piece.repeat(MAX_COMMAND_LENGTH / piece.length - 5)}cat a`;
  expect(classify(command, '/shop')).toSatisfy(isSound);
});

test("keywords that overflow the parser's stack are past the limits", () => {
  const command = `bash -c a | ${'function '.repeat(14_000)}`;
  expect(classify(command, '/shop').category).toBe('other');
  expect(typedCommand(command)).toBe(command);
});

test('past the length limit a command is not parsed, and may have changed anything', () => {
  const command = `cat a.ts #${'x'.repeat(MAX_COMMAND_LENGTH)}`;
  expect(classify(command, '/shop')).toMatchObject({ category: 'other', effects: [{ kind: 'change' }] });
});

test('nesting is followed up to its limit', () => {
  const nested = (depth) => classify(`${'{ '.repeat(depth)}cat a.ts${'; }'.repeat(depth)}`, '/shop').category;
  expect([nested(MAX_NESTING), nested(MAX_NESTING + 1)]).toEqual(['read', 'other']);
});

test('any file name, once quoted, is read as itself', () => {
  const name = fc
    .string({ unit: 'grapheme', minLength: 1 })
    .filter((text) => !text.includes('/') && !/^\.+$/.test(text));
  fc.assert(
    fc.property(name, (text) => {
      const command = quoteArgv(['bash', '-lc', quoteArgv(['cat', `/shop/${text}`])]);
      expect(classify(command, '/')).toMatchObject({ effects: [{ path: `/shop/${text}` }] });
    }),
  );
});
