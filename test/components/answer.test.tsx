import { describe, expect, test, vi } from 'vitest';
import { drawn } from '../support/screens.tsx';
import { finished, shell, waiting } from '../support/states.ts';
import { KEYS, openDashboard } from './harness.tsx';

const READ_MS = 600;
const ALONE_MS = 130;
const lines = (count) => Array.from({ length: count }, (_, at) => `echo ${at}`).join('\n');
const question = (text, options, more = {}) => ({ text, options, ...more });

function answerable(project, action, minutes = 5, answerId = `${project}-1`) {
  const state = waiting(project, action, minutes);
  return { ...state, verdict: { ...state.verdict, request: { ...state.verdict.request, answerId } } };
}

async function open(sessions, result = { status: 'delivered' }) {
  const deliver = () => vi.fn<(...args: unknown[]) => Promise<object>>(async () => result);
  const answers = { answer: deliver(), send: deliver(), whyNoPrompt: () => undefined, needsHook: () => false };
  const dashboard = await openDashboard(sessions, { answers });
  /** Presses each key as a person would who has read the screen. */
  async function tap(...keys) {
    for (const key of keys) {
      await dashboard.wait(READ_MS);
      await dashboard.press(key);
      await dashboard.wait(ALONE_MS);
    }
  }
  return { ...dashboard, tap, sent: () => answers.answer.mock.calls.map(([, id, reply]) => ({ id, ...reply })) };
}

test('six requests take six keys', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const { tap, sent, screen } = await open(names.map((name, at) => answerable(name, shell(`make ${name}`), 9 - at)));
  await tap('y', 'y', 'x', 'y', 'y', 'y');
  expect(sent()).toEqual(names.map((name) => ({ id: `${name}-1`, type: name === 'c' ? 'deny' : 'allow' })));
  expect(screen()).toContain('Allowed: make f');
  await tap('y');
  expect(sent()).toHaveLength(6);
});

describe('a key answers nothing', () => {
  test('within half a second of the request appearing, or of another taking its place', async () => {
    const { press, wait, change, sent, screen } = await open([answerable('shop', shell('make'))]);
    await wait(450);
    await press('y');
    await wait(READ_MS);
    change([answerable('shop', shell('make'), 5, 'shop-2')]);
    await wait(400);
    await press('y');
    await wait(READ_MS);
    expect([sent(), screen()]).toEqual([[], expect.stringContaining('only just appeared')]);
  });

  test('within half a second of its words changing under the same id', async () => {
    const { press, wait, change, sent } = await open([answerable('shop', shell('make'))]);
    await wait(READ_MS);
    change([answerable('shop', shell('make install'))]);
    await wait(200);
    await press('y');
    await wait(READ_MS);
    expect(sent()).toEqual([]);
  });

  test('while the request has been only in a hidden tmux window, until that is seen to be back or a key says so', async () => {
    const { tap, wait, panes, sent } = await open([answerable('a', shell('one'), 9), answerable('b', shell('two'))]);
    panes.isOwnPaneHidden.mockResolvedValue(true);
    await wait(10 * 60_000);
    expect(panes.isOwnPaneHidden).toHaveBeenCalledTimes(60);
    await tap('y');
    expect(sent()).toEqual([]);
    await tap('y');
    await wait(3000);
    panes.isOwnPaneHidden.mockResolvedValue(false);
    await wait(1000);
    await tap('y');
    expect(sent().map(({ id }) => id)).toEqual(['a-1', 'b-1']);
  });

  test('within half a second of the terminal getting the focus, whose reports are no keys', async () => {
    const { press, tap, wait, sent } = await open([answerable('shop', shell('make'))]);
    await tap('\x1b[O', '\x1b[I');
    await press('y');
    await wait(READ_MS);
    expect(sent()).toEqual([]);
    await tap('i', '\x1b[O', '\x1b[I', 'no', KEYS.enter);
    expect(sent()).toEqual([{ id: 'shop-1', type: 'deny', reason: 'no' }]);
  });

  test('if the request changes just after the key', async () => {
    const { press, wait, change, sent } = await open([answerable('shop', shell('make'))]);
    await wait(READ_MS);
    await press('y');
    change([answerable('shop', shell('rm -rf /'), 5, 'shop-2')]);
    await wait(READ_MS);
    expect(sent()).toEqual([]);
  });

  test.each([30, 90])('when it is held, and repeats every %i ms after its first press', async (interval) => {
    const { press, wait, sent } = await open([answerable('a', shell('one'), 9), answerable('b', shell('two'))]);
    await wait(READ_MS);
    await press('y');
    await wait(700);
    for (let repeat = 0; repeat < 30; repeat++) await press('y').then(() => wait(interval));
    await wait(READ_MS);
    expect(sent().map(({ id }) => id)).toEqual(['a-1']);
  });

  test.each(['\x1b[200~y\x1b[201~', 'yes', 'say', 'ignore it\r'])('when it is pasted, as in %j', async (text) => {
    const { tap, sent } = await open([answerable('shop', shell('make'))]);
    await tap(text);
    expect(sent()).toEqual([]);
  });

  test('under the help, or where the request has no id', async () => {
    const { tap, sent, screen } = await open([answerable('a', shell('make'), 9), waiting('b', shell('make'), 5)]);
    await tap('?', 'y', KEYS.esc, 'j', 'y');
    expect([sent(), screen()]).toEqual([[], expect.stringContaining('only be answered in its pane')]);
  });

  test('with read_only', async () => {
    const { press, screen } = await openDashboard([waiting('shop', shell('make'), 5)]);
    await press('y');
    expect(screen()).toContain('read_only = true');
  });
});

test('a cut request opens in full first', async () => {
  const { tap, sent, screen } = await open([answerable('shop', shell(lines(20)))]);
  await tap('y');
  expect([sent(), screen()]).toEqual([[], expect.stringMatching(/echo 0\n[^]*echo 19/)]);
  await tap('y');
  expect(sent()).toEqual([{ id: 'shop-1', type: 'allow' }]);
});

test('one that is taller than the screen must be scrolled through, and a jump to its end does not count', async () => {
  const { tap, sent } = await open([answerable('shop', shell(lines(70)))]);
  await tap('y', 'y', 'G', 'y');
  expect(sent()).toEqual([]);
  await tap('g', ' ', ' ', 'y');
  expect(sent()).toHaveLength(1);
});

test('hidden and look-alike characters are spelled out, answerable or not', async () => {
  const command = shell('\u0441url a\u200b.sh');
  const { press, screen } = await open([answerable('a', command, 9), waiting('b', command, 5)]);
  expect(screen()).toMatch(/Wants to run +<U\+0441>url a<U\+200B>\.sh/);
  await press('j');
  expect(screen()).toMatch(/Wants to run +<U\+0441>url a<U\+200B>\.sh/);
});

test('a digit answers a lone question, and a page answers several', async () => {
  const several = [
    question('Extras?', ['Logs', 'Metrics', 'Traces'], { multiple: true }),
    question('Name?', ['Short']),
  ];
  const { tap, sent } = await open([
    answerable('a', { type: 'question', questions: [question('Which?', ['Postgres', 'SQLite'])] }, 9),
    answerable('b', { type: 'question', questions: several }),
  ]);
  await tap('2', 'i', ' ', '3', KEYS.enter, KEYS.down, KEYS.enter, 'Pebble', KEYS.enter);
  expect(sent()).toEqual([
    { id: 'a-1', type: 'choices', choices: [{ options: [2] }] },
    { id: 'b-1', type: 'choices', choices: [{ options: [1, 3] }, { text: 'Pebble' }] },
  ]);
});

test('a reason goes only to the request that it was written for', async () => {
  const { tap, change, sent } = await open([answerable('shop', shell('make'))]);
  await tap('i', 'not yet');
  change([answerable('shop', shell('make'), 5, 'shop-2')]);
  await tap(KEYS.enter, 'i', 'no', KEYS.enter);
  expect(sent()).toEqual([{ id: 'shop-2', type: 'deny', reason: 'no' }]);
});

test('a follow-up keeps its lines, and stays as a draft after Esc or a refusal', async () => {
  const { tap, answers, screen } = await open([finished('etl', 'Merged.', 3)], {
    status: 'refused',
    why: 'it is busy',
  });
  await tap('i', '\x1b[200~Open the PR\rand link it\x1b[201~', KEYS.esc, 'i', KEYS.enter);
  expect(answers.send.mock.calls).toEqual([['etl', 'Open the PR\nand link it']]);
  expect(screen()).toContain('Not sent: it is busy');
  await tap('i');
  expect(screen()).toContain('and link it');
});

test("a question's last option takes typing at once, and keeps it while the cursor is elsewhere", async () => {
  const { tap, sent } = await open([
    answerable('a', { type: 'question', questions: [question('Which?', ['Postgres'])] }),
  ]);
  await tap('i', KEYS.down, 'x', 'q', KEYS.up, KEYS.down, KEYS.enter);
  expect(sent()).toEqual([{ id: 'a-1', type: 'choices', choices: [{ text: 'xq' }] }]);
});

test("a reply's end stays in sight in any script, and Backspace takes a pasted line break", async () => {
  const { tap, answers, screen } = await open([finished('etl', 'Merged.', 3)]);
  await tap('i', `\x1b[200~${'語'.repeat(70)}終!\n\x1b[201~`, KEYS.backspace, KEYS.backspace);
  expect(screen()).toMatch(/to etl › …語+終▌ +enter send/);
  await tap(KEYS.enter);
  expect(answers.send.mock.calls).toEqual([['etl', `${'語'.repeat(70)}終`]]);
});

test.each([80, 100, 120])('at %i columns the answering keys leave room for the help and for quitting', (columns) => {
  const keyLine = drawn([answerable('shop', shell('make'))], [columns, 24])
    .split('\n')
    .at(-1);
  expect(keyLine).toMatch(/^ y allow.* x deny .* o (go to )?pane .* \? keys +q quit$/);
});
