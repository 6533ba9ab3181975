import { expect, test } from 'vitest';
import { jsonLines, sourceWith } from '../support/fleet.ts';
import { filler, plainAgent, watching } from '../support/plain-agent.ts';

const PATH = '/home/user/.plain/sessions/a.jsonl';

test('no state that was handed out ever changes', async () => {
  const source = sourceWith({ '.plain/sessions/a.jsonl': jsonLines(filler(200)) });
  const todos = [];
  const fleet = watching(source, { adapters: [plainAgent({ sideFacts: () => ({ facts: { todos } }) })] });
  const held = new Map();
  fleet.subscribe(() => held.set(fleet.state(), structuredClone(fleet.state())));
  await fleet.settled();
  const events = [
    { kind: 'meta', model: 'm' },
    { kind: 'call', id: 'x', action: { type: 'read', path: '/src/1.ts' } },
    { kind: 'output', id: 'x', output: 'more' },
    { kind: 'result', id: 'x', outcome: 'ok', output: '' },
    { kind: 'usage', tokens: { input: 1 } },
    { kind: 'usage', tokens: { input: 1 } },
    { kind: 'turn', phase: 'completed' },
  ];
  for (const event of events) {
    todos.push({ text: event.kind, status: 'pending' });
    source.append(PATH, jsonLines([event]));
    await fleet.settled();
  }
  expect(held.size).toBeGreaterThan(events.length);
  for (const [state, asItWas] of held) expect(state).toEqual(asItWas);
});
