import { expect, test } from 'vitest';
import { maskSecrets } from '../../src/export/mask.ts';
import { Steps } from '../../src/export/steps.ts';
import { applyEvent, emptySession } from '../../src/session/fold.ts';
import { actionText } from '../../src/view/action.ts';

const DEPTH = 110_000;
const input = { kept: 'word', deep: JSON.parse('['.repeat(DEPTH) + ']'.repeat(DEPTH)) };
const action = { type: 'other', name: 'tool', input } as const;
const call = { kind: 'call', id: '1', action, place: { offset: 0, length: 2 * DEPTH } } as const;
const cutOff = /"kept":\s*"word"[^…]*"…"/;

test('a deeply nested input is folded into data that can be saved', () => {
  const session = emptySession();
  applyEvent(session, call);
  expect(JSON.stringify(session)).toMatch(cutOff);
});

test('a deeply nested input is shown', () => {
  expect(actionText(action, undefined)).toMatch(cutOff);
});

test('a deeply nested input is exported', async () => {
  expect(JSON.stringify(await maskSecrets(new Steps({}).take(call)))).toMatch(cutOff);
});
