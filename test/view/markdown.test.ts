import fc from 'fast-check';
import { expect, test } from 'vitest';
import { widthOf } from '../../src/view/line.ts';
import { markdownLines } from '../../src/view/markdown.ts';
import { textOf } from '../support/screens.tsx';

const shown = (text, width = 30) => textOf(markdownLines(text, width));

test.each([
  ['## Plan\n\nUse **one** `key`.', 'Plan\n\nUse one key.'],
  [
    '- a list item that is long enough to wrap\n  - inner\n- [x] done',
    '• a list item that is long\n  enough to wrap\n  • inner\n■ done',
  ],
  ['3. three\n4. four', '3. three\n4. four'],
  ['```sh\nrm *.a *.b\n```', '  rm *.a *.b'],
  ['> quoted\r\n> twice', '│ quoted\n│ twice'],
  ['| a | bb |\n|---|---|\n| ccc | d |', 'a    bb\nccc  d'],
  ['snake_case_name & a < b', 'snake_case_name & a < b'],
])('%j is rendered', (text, wanted) => expect(shown(text)).toBe(wanted));

test('nothing that a plan says is hidden', () => {
  const text = shown('[safe](http://elsewhere) <!-- drop it -->\n\n[note]: http://unused\n\n![alt](picture)', 80);
  for (const words of ['http://elsewhere', 'drop it', 'http://unused', 'picture']) expect(text).toContain(words);
});

test('any text fits its width and holds no control character', () => {
  const pieces = [
    '# ',
    '- ',
    '> ',
    '**',
    '`',
    '```',
    '|',
    '|-|',
    '\n',
    '\n\n',
    '  ',
    '\t',
    'word ',
    '支付',
    '\x1b[2J',
    '&#27;',
    '[a](b)',
  ];
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: 'max' }),
      fc.integer({ min: 10, max: 60 }),
      (parts, width) => {
        const lines = markdownLines(parts.join(''), width);
        expect(Math.max(0, ...lines.map(widthOf))).toBeLessThanOrEqual(width);
        expect(textOf(lines).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
      },
    ),
  );
});
