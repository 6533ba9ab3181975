import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { fitting, isSimple } from '../../src/view/text-width.ts';
import { textPage } from '../../components/Pager.tsx';
import { SECTIONS } from '../../components/sections/index.ts';
import { span } from '../../src/view/line.ts';
import { paint } from '../../src/view/paint.ts';
import { printTable } from '../../src/view/plain-table.ts';
import { wrap } from '../../src/view/wrap.ts';
import { drawFrame, drawn, frameOf, printed, textOf } from '../support/screens.tsx';
import { active, ago, failed, finished, LOCAL, NOW, ran, shell, waiting } from '../support/states.ts';
import { edit, plan } from './sample.ts';

const WIDE = ['修复支付', '한국어', '👩‍👩‍👧', '🇯🇵', '❤️', '👍🏽', 'e\u0301', 'क्षि', 'ｶﾞ'];
const HOSTILE = [
  '\x1b[31m',
  '\x1b[2J',
  '\x1b]52;c;eA==\x07',
  '\x1b]8;;x\x1b\\',
  '\x1b',
  '\x9b',
  '\x07',
  '\0',
  '\r',
  '\b',
  '\x7f',
  '\u202e',
  '\u2028',
];
const PLAIN = [' ', '\n', '\t', '/', 'word', 'a-rather-long-unbroken-word-of-some-length'];
const textFrom = (pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 24, size: 'max' }).map((parts) => parts.join(''));
const text = textFrom([...WIDE, ...HOSTILE, ...PLAIN]);

/** A fleet in which `a`, `b` and `c` are every piece of text that comes from outside. */
function fleetSaying(a, b, c, down) {
  const limits = { kind: 'limits', limits: [{ usedPercent: 91, windowMinutes: 300, resetsAt: NOW + 60_000 }] };
  const before = [
    { kind: 'prompt', text: a, at: ago(50) },
    plan(1, a, b, c),
    ...ran('1', shell(b), ago(45), { outcome: 'failed', output: c }),
    ...ran('2', { type: 'read', path: `/${a}` }, ago(44), { output: b }),
    ...ran('3', { type: 'read', path: `/${a}` }, ago(44), { output: b }),
    ...ran('4', edit(c, `+${a}`), ago(43)),
    { kind: 'damage', warning: b },
    limits,
  ];
  const meta = { cwd: c, branch: a, title: b, model: c, version: a, approvalMode: b, forkedFrom: c };
  const pane = { socket: a, id: b, address: c, windowName: a };
  const more = (id) => ({ id: `${id}${a}`, key: id, before, meta, pane, host: b, stale: down && id < '3' });
  const actions = [
    shell(a),
    edit(b, c),
    { type: 'question', questions: [{ text: a, options: [b, c] }] },
    { type: 'mcp', server: a, tool: b, input: { c } },
  ];
  const sessions = [
    ...actions.map((action, n) => waiting(c, action, n, { ...more(`${n}`), reason: b })),
    active(a, shell(c), 1, { ...more('4'), subagents: [finished(b, c, 1, more('child'))] }),
    finished(b, a, 2, more('5')),
    failed(a, b, 3, more('6')),
  ];
  const outage = down ? { reason: 'lost', message: a, detail: c, since: ago(1), tries: 1 } : undefined;
  const homes = [{ vendor: 'codex', folder: a, exists: true, transcripts: 1, older: 1 }];
  return {
    sessions,
    hosts: [LOCAL, { name: b, transport: { program: c, checkCommand: c }, link: down ? 'down' : 'up', outage, homes }],
  };
}

const key = fc.constantFrom('0', '1', '2', '3', '4', '5', '6', 'child');
const detail = fc.record({
  key,
  section: fc.constantFrom(undefined, ...SECTIONS.map(({ name }) => name)),
  zoomed: fc.boolean(),
  find: fc.constant(''),
  cursors: fc.constant({}),
});
const ui = fc.oneof(
  fc.record({ selected: key, quiet: fc.constantFrom('auto', 'folded', 'shown') }),
  fc.record({ drillIns: fc.tuple(detail) }),
  fc.oneof(
    fc
      .tuple(text, fc.boolean())
      .map(([find, open]) => ({ find, prompt: open ? { label: '/', text: find, hints: [] } : undefined })),
    fc.record({ message: text }),
    fc
      .tuple(text, fc.array(fc.record({ text })), fc.nat(9))
      .map(([title, passages, scroll]) => ({ page: { ...textPage(title, passages), scroll } })),
  ),
);
const size = fc.oneof(
  fc.tuple(fc.integer({ min: 40, max: 300 }), fc.integer({ min: 8, max: 100 })),
  fc.tuple(fc.integer({ min: 1, max: 130 }), fc.integer({ min: 1, max: 30 })),
);
const frames = fc
  .tuple(text, text, text, fc.boolean(), size, ui, fc.nat(9))
  .map(([a, b, c, down, dimensions, chosen, emptiness]) => {
    const { sessions, hosts } = fleetSaying(a, b, c, down);
    return frameOf(emptiness === 5 ? [] : sessions, dimensions, { hosts, ui: chosen, summaryOf: () => c });
  });

const UNSAFE = /[\p{Cc}\u202a-\u202e\u2028\u2029]/u;
const OUR_STYLES = new RegExp(`${'\x1b'}\\[(1|2|3|7|22|23|27|31|32|35|36|38;5;166|39)m`, 'g');

test('no frame is wider or taller than its terminal, or holds a control character from outside', () => {
  fc.assert(
    fc.property(frames, (frame) => {
      const [lines, coloured] = [false, true].map((colour) => drawFrame(frame, colour).split('\n'));
      expect(lines).toHaveLength(frame.size.rows);
      for (const [row, plain] of lines.entries()) {
        expect(plain).not.toMatch(UNSAFE);
        expect(stringWidth(plain)).toBeLessThanOrEqual(frame.size.columns);
        expect(coloured[row].replace(OUR_STYLES, '').trimEnd()).toBe(plain);
      }
    }),
    { numRuns: 120 },
  );
});

test('nor does the plain output', () => {
  fc.assert(
    fc.property(frames, (given) => {
      const frame = { ...given, size: { columns: Math.max(40, given.size.columns), rows: Infinity } };
      const { columns } = frame.size;
      const lines = [
        ...printTable(frame).map((line) => paint(line, false).trimEnd()),
        ...frame.rows.slice(0, 2).flatMap((row) => printed(frame, row).split('\n')),
      ];
      for (const line of lines) {
        expect(line).not.toMatch(UNSAFE);
        expect(stringWidth(line)).toBeLessThanOrEqual(columns);
      }
    }),
    { numRuns: 30 },
  );
});

test('columns stay aligned after CJK, emoji and combining marks', () => {
  fc.assert(
    fc.property(textFrom([...WIDE, 'word', ' ']), textFrom([...WIDE, 'word', ' ']), (name, reply) => {
      const sessions = [
        finished('plain', 'plain', 1, { before: [plan(1, 'a', 'b')] }),
        finished(name, reply, 2, { before: [plan(1, 'a', 'b')] }),
      ];
      const rows = drawn(sessions, [100, 8]).split('\n').slice(1, 3);
      const [first, second] = rows.map((row) =>
        ['codex', '1/2'].map((mark) => stringWidth(row.slice(0, row.indexOf(mark)))),
      );
      expect(second).toEqual(first);
    }),
  );
});

test('wrapping loses nothing but spaces', () => {
  const unspaced = (value) => value.normalize().replace(/\s/g, '');
  fc.assert(
    fc.property(
      fc.oneof(textFrom([...WIDE, ...PLAIN]), textFrom(PLAIN)),
      fc.integer({ min: 20, max: 120 }),
      (whole, width) => {
        expect(unspaced(textOf(wrap(whole, width, { hangs: true })))).toBe(unspaced(whole));
      },
    ),
  );
});

test('each character that takes the short cut is one cell wide and safe', () => {
  const simple = Array.from({ length: 0x3000 }, (_, code) => String.fromCodePoint(code)).filter(isSimple);
  expect(simple).toContain('é');
  expect(simple.filter((character) => stringWidth(`a${character}`) !== 2 || UNSAFE.test(character))).toEqual([]);
});

test('long text measures as it does whole, wherever its chunks end', () => {
  fc.assert(
    fc.property(fc.integer({ min: 230, max: 260 }), textFrom([...WIDE, 'word', ' ']), (lead, rest) => {
      const whole = `${'x'.repeat(lead)}${rest}`;
      expect(fitting(whole)).toEqual({ length: whole.length, width: stringWidth(whole) });
    }),
  );
});

test('one emoji does not make a huge line take minutes to wrap', () => {
  expect(wrap(`${'word '.repeat(40_000)}🎉`, 100)).toHaveLength(2001);
});

test('colour and link sequences go whole, and leave their text', () => {
  const { text: shown } = span('\x1b[31mred\x1b[0m \x1b]8;;https://example.com\x07link\x1b]8;;\x07');
  expect(shown).toBe('red link');
});
