import { expect, test } from 'vitest';
import { checkedText, decide } from '../../../src/features/answer/decision.ts';

const asks = (...questions) => ({ kind: 'answer', id: '', action: { type: 'question', questions } });
const ONE = { text: 'Which?', options: ['a', 'b', 'c'] };
const MANY = { ...ONE, multiple: true };
const choices = (...given) => ({
  type: 'choices',
  choices: given.map((each) => (Array.isArray(each) ? { options: each } : { text: each })),
});

test.each([
  [asks(ONE), choices([2]), [['b']]],
  [asks(ONE), choices('2'), [['2']]],
  [asks(MANY), choices([1], [3], [1]), [['a', 'c']]],
  [asks(MANY, ONE), choices([1, 3], 'own\r\nwords\n'), [['a', 'c'], ['own\nwords']]],
])('a reply that fits its questions becomes their answers (%#)', (request, reply, answers) => {
  expect(decide(request, reply)).toEqual({ type: 'answers', answers });
});

test.each([
  [asks(ONE), { type: 'allow' }, 'is a question'],
  [asks(ONE), choices([4]), 'no option 4'],
  [asks(ONE), choices([1, 2]), 'only one'],
  [asks(ONE), choices([1], 'also'), '1 question'],
  [asks(ONE, ONE), choices([1]), '2 questions'],
  [asks(ONE), choices(' '), 'empty'],
  [{ kind: 'approve', id: '', action: { type: 'shell', command: 'make' } }, choices([1]), 'not a question'],
])('a reply that does not fit is refused (%#)', (request, reply, why) => {
  expect(() => decide(request, reply)).toThrow(why);
});

test('text from a file is the same as typed text, and text that could act as a key is refused', () => {
  expect(checkedText('\ufeffone\r\n\r\n\ttwo\rthree\r\n')).toBe('one\n\n\ttwo\nthree');
  expect(() => checkedText('a\x1b[201~')).toThrow('<U+001B>');
  expect(() => checkedText('a\x9b201~')).toThrow('<U+009B>');
  expect(() => checkedText('a'.repeat(100_001))).toThrow('over 100000');
});
