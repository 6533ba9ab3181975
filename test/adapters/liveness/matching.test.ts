import { expect, test } from 'vitest';
import { matchByFolder, sessionShownIn } from '../../../src/adapters/liveness/matching.ts';

const agent = (pid, startedAt, cwd = '/shop') => ({
  process: { pid, startedAt, startTicks: '1' },
  cwd,
  headless: false,
});
const session = (id, startedAt, lastEventAt, more = {}) => ({
  id,
  file: {},
  session: { meta: { cwd: '/shop' }, startedAt, lastEventAt, ...more },
});
const IN_TURN = { turn: { phase: 'started' } };

async function match(agents, sessions, recognise = () => undefined) {
  const matches = await matchByFolder(agents, sessions, async (...args) => recognise(...args));
  return Object.fromEntries(matches.map(({ agent, id, isGuess }) => [agent.process.pid, isGuess ? `${id}?` : id]));
}

test.for([
  [
    'each takes the session that it opened, whichever wrote last',
    [agent(1, 10), agent(2, 20)],
    [session('a', 11, 90), session('b', 21, 30)],
    { 1: 'a', 2: 'b' },
  ],
  [
    "a newcomer with no prompt does not take its neighbour's",
    [agent(1, 10), agent(2, 20)],
    [session('a', 11, 90)],
    { 1: 'a' },
  ],
  [
    'an old session that was written since is resumed',
    [agent(1, 50)],
    [session('a', 1, 60), session('b', 2, 40)],
    { 1: 'a' },
  ],
  ['one in another folder takes none', [agent(1, 10, '/blog')], [session('a', 11, 12)], {}],
  ['a later session is a guess', [agent(1, 10)], [session('a', 11, 12), session('b', 20, 21)], { 1: 'b?' }],
  ['nobody switches in mid-turn', [agent(1, 10)], [session('a', 11, 12, IN_TURN), session('b', 20, 21)], { 1: 'a' }],
])('%s', async ([, agents, sessions, expected]) => {
  expect(await match(agents, sessions)).toEqual(expected);
});

test("the vendor's proof overrules the times, and two that show one session do not both get it", async () => {
  const sessions = [session('a', 11, 12), session('b', 21, 22)];
  expect(await match([agent(1, 10), agent(2, 20)], sessions, () => ({ session: sessions[0] }))).toEqual({
    1: 'a',
    2: 'b',
  });
  expect(await match([agent(1, 10)], sessions, () => ({ session: undefined }))).toEqual({});
});

test('words are found on a screen that wraps and renders them, if they are long enough to tell', () => {
  const sessions = [
    session('a', 1, 2, { lastReply: 'ok' }),
    session('b', 1, 2, { lastReply: 'Renamed **cart** to `basket`.' }),
  ];
  expect(sessionShownIn('ok\n Renamed cart\n to basket.', sessions)?.id).toBe('b');
});
