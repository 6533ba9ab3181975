import { describe, expect, test } from 'vitest';
import { decideState } from '../../src/session/decide.ts';
import { applyEvent, emptySession } from '../../src/session/fold.ts';

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const START = 1_800_000_000_000;
const prompt = { kind: 'prompt', text: 'Build it' };
const build = { type: 'shell', command: 'make' };
const call = (more) => ({ kind: 'call', id: 'a', action: build, ...more });
const question = call({ action: { type: 'question', questions: [{ text: 'Which?', options: [] }] } });
const ends = (phase, more) => ({ kind: 'turn', phase, ...more });
const signal = (activity, more) => ({ holder: 'terminal', signal: { activity, because: 'it says so', ...more } });

function decide(events, presence, { after = SECOND, subagents = [], unreadable } = {}) {
  const session = emptySession();
  for (const event of events) applyEvent(session, { at: START, ...event });
  const evidence = {
    session,
    presence: { because: 'of a test', ...presence },
    subagents,
    lastActivity: START,
    unreadable,
  };
  return decideState(evidence, START + after);
}

describe('with a live process', () => {
  test('a silent call is active however long it runs', () => {
    const verdict = decide([prompt, call({ asks: 'likely' })], { holder: 'terminal' }, { after: 5 * HOUR });
    expect(verdict).toMatchObject({ state: 'active', running: build, certain: true });
  });

  test('a question waits for an answer', () => {
    expect(decide([prompt, question], { holder: 'terminal' })).toMatchObject({
      state: 'waiting',
      request: { kind: 'answer' },
    });
  });

  test('a logged approval waits until it is resolved', () => {
    const asked = [prompt, call(), { kind: 'approval', id: 'a', phase: 'asked' }];
    expect(decide(asked, { holder: 'terminal' }).request).toMatchObject({ kind: 'approve', action: build });
    expect(decide([...asked, { kind: 'approval', id: 'a', phase: 'resolved' }], { holder: 'terminal' }).state).toBe(
      'active',
    );
  });

  test('a finished turn is idle in a terminal and done in a daemon', () => {
    expect(decide([prompt, ends('completed')], { holder: 'terminal' }).state).toBe('idle');
    expect(decide([prompt, ends('completed')], { holder: 'background' }).state).toBe('done');
  });

  test('a turn that an earlier process left open is over', () => {
    expect(decide([prompt, question], { holder: 'terminal', heldSince: START + 1 }).state).toBe('idle');
  });

  test('a blocked signal names the oldest call that has not started', () => {
    const events = [prompt, call(), call({ id: 'b' }), call({ id: 'c' }), { kind: 'started', id: 'a' }];
    expect(decide(events, signal('blocked')).request.id).toBe('b');
  });

  test('a signal gives way to a turn that ended after it', () => {
    expect(decide([prompt, call(), ends('interrupted')], signal('blocked', { at: START - 1 })).state).toBe('idle');
  });

  test('a signal gives way once its call has a result', () => {
    const events = [prompt, call(), { kind: 'result', id: 'a', outcome: 'ok', output: '' }];
    expect(decide(events, signal('blocked', { callId: 'a' })).state).toBe('active');
  });

  test('an agent at rest after a failed turn is in error', () => {
    const verdict = decide([prompt, ends('failed', { error: 'limit' }), ends('completed')], signal('resting'));
    expect(verdict).toMatchObject({ state: 'error', error: 'limit' });
  });

  test('doubtful evidence is not dressed as a fact', () => {
    expect(decide([prompt, call()], signal('blocked', { doubtful: true }))).toMatchObject({
      state: 'waiting',
      certain: false,
    });
  });
});

describe('after an exit', () => {
  test('an open request is over', () => {
    expect(decide([prompt, question], { holder: 'nobody' }).state).toBe('done');
  });

  test("a script's failure stays an error, and a terminal's does not", () => {
    const failed = [prompt, ends('failed', { error: 'limit' })];
    expect(decide([{ kind: 'meta', headless: true }, ...failed], { holder: 'nobody' }).state).toBe('error');
    expect(decide(failed, { holder: 'nobody' })).toMatchObject({ state: 'done', error: 'limit' });
  });
});

describe('where no process can be seen', () => {
  test.each([
    ['a call that cannot ask', [call()], 10 * MINUTE, 'active', true],
    ['a call that may ask, at first', [call({ asks: 'possibly' })], SECOND, 'active', true],
    ['a call that may ask, later', [call({ asks: 'possibly' })], MINUTE, 'waiting', false],
    ['a call that was let through', [call({ asks: 'likely' }), { kind: 'started', id: 'a' }], MINUTE, 'active', true],
    ['a call that likely asks', [call({ asks: 'likely' })], SECOND, 'waiting', false],
    ['a headless call', [{ kind: 'meta', headless: true }, call({ asks: 'likely' })], MINUTE, 'active', true],
    ['an old open call', [call({ asks: 'likely' })], HOUR, 'done', true],
    ['a question', [question], MINUTE, 'waiting', true],
    ['a question over lunch', [question], HOUR, 'waiting', false],
    ['a question of yesterday', [question], 24 * HOUR, 'done', true],
    ['a recent finish', [ends('completed')], MINUTE, 'idle', true],
    ['an old finish', [ends('completed')], HOUR, 'done', true],
    ['an old failure', [ends('failed')], HOUR, 'error', true],
  ])('%s', (_name, events, after, state, certain) => {
    expect(decide([prompt, ...events], { holder: 'unknown' }, { after })).toMatchObject({ state, certain });
  });
});

describe('a parent', () => {
  const finished = [prompt, ends('completed')];
  const working = decide([prompt, call()], { holder: 'background' });
  const asking = decide([prompt, call({ id: 'child' })], signal('blocked'));

  test('is active while a subagent works after its own turn', () => {
    expect(decide(finished, { holder: 'terminal' }, { subagents: [working] })).toMatchObject({
      state: 'active',
      running: build,
    });
  });

  test("names a subagent's request rather than its own delegation", () => {
    const events = [prompt, call({ action: { type: 'delegate', task: 'Audit' } })];
    const verdict = decide(events, signal('blocked'), { subagents: [working, asking] });
    expect(verdict).toMatchObject({ request: { id: 'child' }, evidence: 'A subagent waits: it says so.' });
  });

  test('takes its subagents with it when it dies', () => {
    expect(decide(finished, { holder: 'nobody' }, { subagents: [asking] }).state).toBe('done');
  });
});

test('an unreadable transcript is an error', () => {
  expect(decide([], { holder: 'nobody' }, { unreadable: 'denied' })).toMatchObject({ state: 'error', error: 'denied' });
});
