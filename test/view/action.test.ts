import { expect, test } from 'vitest';
import { actionText } from '../../src/view/action.ts';

test('a request with a deeply nested input is still shown', () => {
  const input = JSON.parse('['.repeat(100_000) + ']'.repeat(100_000));
  expect(actionText({ type: 'other', name: 'tool', input }, undefined)).toBe(
    'tool\nIts input is nested too deeply to show.',
  );
});
